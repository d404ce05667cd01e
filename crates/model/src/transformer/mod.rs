//! A fine-tuned BERT encoder with a linear head: the one network that is not a
//! [`NetworkSpec`](crate::NetworkSpec). Only libtorch runs it.

mod encoder;
mod spec;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::encoder::{PieceEncoder, PieceError, Splitter};
pub use self::spec::{SentencePooling, TransformerSpec};
use crate::error::require;
use crate::{Linear, Manifest, ModelError, Shape, Table};

#[derive(Clone, Debug, PartialEq)]
pub struct TransformerWeights {
    /// A row for each word piece.
    pub pieces: Table,
    /// The encoder's other tensors, under the names that Python's `transformers` gives them.
    pub encoder: BTreeMap<String, HalfTensor>,
    /// From the query's vector, of unit length, to the logits.
    pub head: Linear,
}

/// Little-endian IEEE half-precision numbers, which only libtorch computes with.
#[derive(Clone, Debug, PartialEq)]
pub struct HalfTensor {
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// Its weights are known to be finite. The encoder's shapes and the tokenizer are checked when
/// libtorch loads them. Cloning shares the large pieces.
#[derive(Clone)]
pub struct TransformerModel {
    manifest: Arc<Manifest<TransformerSpec>>,
    tokenizer: Arc<str>,
    weights: Arc<TransformerWeights>,
}

impl TransformerModel {
    /// `tokenizer` is the text of a `tokenizer.json`.
    pub fn new(
        manifest: Manifest<TransformerSpec>,
        tokenizer: Arc<str>,
        weights: Arc<TransformerWeights>,
    ) -> Result<Self, ModelError> {
        if let Some(problem) = manifest.network.problem() {
            return Err(ModelError::Invalid(format!("its sizes are impossible: {problem}")));
        }
        manifest.validate_answers()?;
        require!(
            manifest.rules.iter().all(|rule| rule.force),
            "a transformer takes only rules that force their label"
        );
        let TransformerSpec { vocabulary, width, .. } = manifest.network;
        weights.pieces.check("piece", vocabulary, width)?;
        weights.head.check(&"its head", manifest.head_shape())?;
        for (name, tensor) in &weights.encoder {
            require!(tensor.is_finite(), "{name} has a weight that is not finite");
        }
        Ok(Self { manifest: manifest.into(), tokenizer, weights })
    }

    /// The same tokenizer and weights under an edited manifest.
    pub fn with_manifest(
        &self,
        edit: impl FnOnce(&mut Manifest<TransformerSpec>),
    ) -> Result<Self, ModelError> {
        let mut manifest = Manifest::clone(&self.manifest);
        edit(&mut manifest);
        Self::new(manifest, self.tokenizer.clone(), self.weights.clone())
    }

    pub fn manifest(&self) -> &Manifest<TransformerSpec> {
        &self.manifest
    }

    pub fn tokenizer(&self) -> &str {
        &self.tokenizer
    }

    pub fn weights(&self) -> &TransformerWeights {
        &self.weights
    }

    pub fn parameter_count(&self) -> usize {
        let TransformerWeights { pieces, encoder, head } = self.weights();
        let encoder: usize = encoder.values().map(|tensor| tensor.bytes.len() / 2).sum();
        pieces.values.len() + encoder + head.weight.len() + head.bias.len()
    }
}

impl Manifest<TransformerSpec> {
    pub(crate) fn head_shape(&self) -> Shape {
        Shape { outputs: self.labels.names.len(), inputs: self.network.width }
    }
}

impl HalfTensor {
    fn is_finite(&self) -> bool {
        const EXPONENT: u8 = 0x7C;
        self.bytes.chunks_exact(2).all(|number| number[1] & EXPONENT != EXPONENT)
    }
}
