use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Encoder, Linear, Manifest, ModelError, Part, Table, Vocabulary};

#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub words: Arc<Table>,
    pub bag: Arc<Table>,
    pub parts: BTreeMap<Part, Linear>,
}

/// A whole compact model. Its pieces are known to fit each other and its weights to be finite, so
/// executors need check nothing. Cloning shares the large pieces.
#[derive(Clone)]
pub struct Model {
    manifest: Arc<Manifest>,
    encoder: Arc<Encoder>,
    weights: Arc<Weights>,
}

impl Model {
    pub fn new(
        manifest: Manifest,
        vocabulary: Arc<Vocabulary>,
        weights: Weights,
    ) -> Result<Self, ModelError> {
        Self::assemble(manifest, vocabulary, |_, _| Ok(weights))
    }

    /// Validates the manifest before `weights` is asked for what it calls for.
    pub(crate) fn assemble(
        manifest: Manifest,
        vocabulary: Arc<Vocabulary>,
        weights: impl FnOnce(&Manifest, &Encoder) -> Result<Weights, ModelError>,
    ) -> Result<Self, ModelError> {
        manifest.validate()?;
        let encoder = Encoder::new(&manifest, vocabulary)?;
        let weights = weights(&manifest, &encoder)?;
        check_weights(&manifest, &encoder, &weights)?;
        Ok(Self { manifest: manifest.into(), encoder: encoder.into(), weights: weights.into() })
    }

    /// The same vocabulary and weights under an edited manifest.
    pub fn with_manifest(&self, edit: impl FnOnce(&mut Manifest)) -> Result<Self, ModelError> {
        let mut manifest = Manifest::clone(&self.manifest);
        edit(&mut manifest);
        Self::new(manifest, self.encoder.vocabulary().clone(), Weights::clone(&self.weights))
    }

    pub fn manifest(&self) -> &Arc<Manifest> {
        &self.manifest
    }

    pub fn encoder(&self) -> &Arc<Encoder> {
        &self.encoder
    }

    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    pub fn parameter_count(&self) -> usize {
        let Weights { words, bag, parts } = self.weights();
        let dense: usize = parts.values().map(|part| part.weight.len() + part.bias.len()).sum();
        words.values.len() + bag.values.len() + dense
    }
}

fn check_weights(
    manifest: &Manifest,
    encoder: &Encoder,
    weights: &Weights,
) -> Result<(), ModelError> {
    let (spec, dimensions) = (&manifest.network, encoder.dimensions());
    weights.words.check("word", encoder.vocabulary().word_table_rows(), spec.word_dimension)?;
    weights.bag.check("bag", encoder.bag_table_rows(), spec.bag_width(dimensions))?;
    for (part, shape) in spec.parts(dimensions) {
        let missing = || ModelError::Invalid(format!("it has no {part}"));
        weights.parts.get(&part).ok_or_else(missing)?.check(&part, shape)?;
    }
    Ok(())
}
