//! The two kinds of model, for code that takes either.

use std::sync::Arc;

use intent_text::{Pipeline, Tokens};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Encoder, Features, Manifest, Model, NetworkSpec, PieceEncoder, PieceError, TransformerModel,
    TransformerSpec,
};

/// What a model file holds.
#[derive(Clone)]
pub enum AnyModel {
    /// Runs on the CPU engine, or on libtorch.
    Compact(Model),
    Transformer(TransformerModel),
}

pub type AnyManifest = Manifest<AnyNetwork>;

/// In JSON, `{"transformer": sizes}` or else a [`NetworkSpec`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "Value")]
pub enum AnyNetwork {
    Transformer(TransformerSpec),
    #[serde(untagged)]
    Compact(NetworkSpec),
}

#[derive(Clone)]
pub enum AnyEncoder {
    Words(Arc<Encoder>),
    Pieces(Arc<PieceEncoder>),
}

impl AnyModel {
    pub fn manifest(&self) -> AnyManifest {
        match self {
            Self::Compact(model) => {
                let manifest = model.manifest();
                manifest.with_network(AnyNetwork::Compact(manifest.network.clone()))
            }
            Self::Transformer(model) => {
                let manifest = model.manifest();
                manifest.with_network(AnyNetwork::Transformer(manifest.network))
            }
        }
    }

    pub fn parameter_count(&self) -> usize {
        match self {
            Self::Compact(model) => model.parameter_count(),
            Self::Transformer(model) => model.parameter_count(),
        }
    }

    /// Strings of 1 to 15 words that the model knows, for warming, timing and checking an executor.
    pub fn made_up_queries(&self, count: usize) -> Vec<String> {
        const COMMON_WORDS: usize = 2000;
        // A prime, so that the walk reaches every word.
        const STRIDE: usize = 7919;
        let mut words = match self {
            Self::Compact(model) => model.encoder().vocabulary().words(),
            Self::Transformer(model) => {
                model.manifest().probes.iter().flat_map(|probe| probe.query.split(' ')).collect()
            }
        };
        words.truncate(COMMON_WORDS);
        words.push("unknown");
        let mut walk = (0..).map(|step| words[step * STRIDE % words.len()]);
        (0..count)
            .map(|index| Vec::from_iter((&mut walk).take(1 + (index + 7) % 15)).join(" "))
            .collect()
    }
}

impl From<Model> for AnyModel {
    fn from(model: Model) -> Self {
        Self::Compact(model)
    }
}

impl From<TransformerModel> for AnyModel {
    fn from(model: TransformerModel) -> Self {
        Self::Transformer(model)
    }
}

impl AnyNetwork {
    /// Whether it has word vectors, so that a word can be unknown to it.
    pub fn reads_words(&self) -> bool {
        matches!(self, Self::Compact(spec) if spec.reads_words())
    }

    /// Whether it gives each token a weight.
    pub fn has_attention(&self) -> bool {
        matches!(self, Self::Compact(spec) if spec.has_attention())
    }
}

/// Not left to `untagged`, whose error would not say what is wrong.
impl TryFrom<Value> for AnyNetwork {
    type Error = serde_json::Error;

    fn try_from(network: Value) -> Result<Self, Self::Error> {
        match network.get("transformer") {
            Some(sizes) => TransformerSpec::deserialize(sizes).map(Self::Transformer),
            None => NetworkSpec::deserialize(network).map(Self::Compact),
        }
    }
}

impl AnyEncoder {
    #[inline]
    pub fn pipeline(&self) -> &Pipeline {
        match self {
            Self::Words(encoder) => encoder.pipeline(),
            Self::Pieces(encoder) => &encoder.pipeline,
        }
    }

    /// A rough upper estimate of the time to tokenize and encode.
    #[inline]
    pub fn estimated_nanos_per_byte(&self) -> u32 {
        match self {
            Self::Words(encoder) => encoder.estimated_nanos_per_byte(),
            Self::Pieces(encoder) => encoder.estimated_nanos_per_byte(),
        }
    }

    /// Replaces `features` with those of `tokens`, which came from [`Self::pipeline`].
    #[inline]
    pub fn encode(&self, tokens: &Tokens, features: &mut Features) -> Result<(), PieceError> {
        match self {
            Self::Words(encoder) => encoder.encode(tokens, features),
            Self::Pieces(encoder) => encoder.encode(tokens, features)?,
        }
        Ok(())
    }

    /// `None` if `query` is blank, or is beyond a transformer.
    pub fn features(&self, query: &str) -> Option<Features> {
        let (mut tokens, mut features) = (Tokens::default(), Features::default());
        self.pipeline().tokenize(query, &mut tokens);
        (!tokens.is_empty() && self.encode(&tokens, &mut features).is_ok()).then_some(features)
    }
}
