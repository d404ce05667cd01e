//! What gives a query its vector: a model, or a pretrained encoder.

use intent_classifier::{Classifier, Limits};
use intent_model::AnyNetwork;
use rayon::prelude::*;

use crate::DiscoveryError;

/// The length of a model's probabilities in its vectors, beside a query vector of length 1.
const PROBABILITIES_LENGTH: f32 = 0.5;
/// About a minute's work for a transformer on a core.
const TRANSFORMER_CAPACITY: usize = 30_000;

pub trait Embedder {
    /// A row of about unit length for each query, one after another. There is at least one query.
    fn embed(&self, queries: &[&str]) -> Result<Vec<f32>, DiscoveryError>;

    /// How many queries like these it can embed in a minute or two.
    fn capacity(&self, queries: &[&str]) -> Result<usize, DiscoveryError>;
}

/// The query vector, and the square roots of the probabilities. Those part intents that share
/// their words, and are all that a network without a query vector has.
impl Embedder for Classifier {
    fn embed(&self, queries: &[&str]) -> Result<Vec<f32>, DiscoveryError> {
        let width = self.query_width();
        let dimensions = width + self.manifest().labels.names.len();
        let mut values = vec![0.0; queries.len() * dimensions];
        let chunks = queries.par_chunks(256).zip(values.par_chunks_mut(256 * dimensions));
        chunks.try_for_each(|(queries, values)| {
            let mut rows = values.chunks_mut(dimensions);
            self.assess_each(queries.iter().copied(), Limits::DEFAULT, |_, assessment| {
                if let (Some(row), Ok(assessment)) = (rows.next(), assessment) {
                    let (vector, roots) = row.split_at_mut(width);
                    fill(vector, assessment.query_vector.iter().copied(), 1.0);
                    let probabilities = assessment.probabilities.iter();
                    fill(roots, probabilities.map(|p| p.sqrt()), PROBABILITIES_LENGTH);
                }
                Ok::<_, DiscoveryError>(())
            })
        })?;
        Ok(values)
    }

    fn capacity(&self, _: &[&str]) -> Result<usize, DiscoveryError> {
        Ok(match self.manifest().network {
            AnyNetwork::Transformer(_) => TRANSFORMER_CAPACITY,
            AnyNetwork::Compact(_) => usize::MAX,
        })
    }
}

fn fill(part: &mut [f32], values: impl Iterator<Item = f32> + Clone, length: f32) {
    let scale = length / values.clone().map(|x| x * x).sum::<f32>().sqrt().max(f32::EPSILON);
    part.iter_mut().zip(values).for_each(|(slot, value)| *slot = scale * value);
}
