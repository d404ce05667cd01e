use intent_text::{Pipeline, Tokens};

use crate::rules::Rules;
use crate::{Features, ModelError, TransformerModel};

/// A transformer's own tokenizer. It is a trait so that only builds with libtorch link one.
pub trait Splitter: Send + Sync {
    /// The ids of all of `text`'s word pieces, special ones included, or `None` if it cannot be split.
    fn split(&self, text: &str) -> Option<Vec<u32>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PieceError {
    #[error(
        "the query has {pieces} word pieces, and this transformer's limit is {limit}; shorten it"
    )]
    TooMany { pieces: usize, limit: usize },
    #[error("the transformer's tokenizer cannot read the query")]
    Unreadable,
}

/// From text to a transformer's [`Features`]. Tokens still decide rules, limits and explanations.
pub struct PieceEncoder {
    pub(crate) pipeline: Pipeline,
    rules: Rules,
    splitter: Box<dyn Splitter>,
    limit: usize,
}

impl PieceEncoder {
    /// `splitter` must have been made from `model`'s tokenizer.
    pub fn new(model: &TransformerModel, splitter: Box<dyn Splitter>) -> Result<Self, ModelError> {
        let manifest = model.manifest();
        Ok(Self {
            pipeline: Pipeline::new(&manifest.text)?,
            rules: Rules::new(manifest)?,
            splitter,
            limit: manifest.network.token_limit(),
        })
    }

    pub(crate) fn estimated_nanos_per_byte(&self) -> u32 {
        const SPLITTING: u32 = 100;
        self.pipeline.estimated_nanos_per_byte() + SPLITTING + self.rules.estimated_nanos_per_byte()
    }

    pub(crate) fn encode(
        &self,
        tokens: &Tokens,
        features: &mut Features,
    ) -> Result<(), PieceError> {
        let pieces = self.splitter.split(tokens.normalised()).filter(|pieces| !pieces.is_empty());
        let pieces = pieces.ok_or(PieceError::Unreadable)?;
        if pieces.len() > self.limit {
            return Err(PieceError::TooMany { pieces: pieces.len(), limit: self.limit });
        }
        *features = Features { pieces, ..Features::default() };
        self.rules.apply(tokens, &mut features.forced, |_| {});
        Ok(())
    }
}
