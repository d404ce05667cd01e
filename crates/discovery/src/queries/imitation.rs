//! A stand-in for an encoder that is too slow for a whole log: a linear map from words and
//! character n-grams to its vectors, fitted on the sample.
//!
//! Least squares shrinks a vector that it cannot predict, so a query of unseen words is close to
//! nothing.

use foldhash::HashMap;
use intent_text::{CharNgrams, Pipeline, TextSettings, Tokens, word_ngram_hashes};
use ndarray::{Array1, Array2, ArrayViewMut1};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::DiscoveryError;

/// 150 MB at 384 dimensions.
const MOST_FEATURES: usize = 100_000;
/// The learning rate of each pass.
const RATES: [f32; 5] = [0.8, 0.6, 0.4, 0.3, 0.15];

pub(super) struct Imitation {
    pipeline: Pipeline,
    /// By hash, a row of `table` and an inverse document frequency.
    features: HashMap<u32, (usize, f32)>,
    /// The inverse document frequency of any other.
    unseen: f32,
    table: Array2<f32>,
}

impl Imitation {
    pub fn fit(queries: &[&str], vectors: &Array2<f32>) -> Result<Self, DiscoveryError> {
        let pipeline = Pipeline::new(&TextSettings::default())?;
        let mut counts = HashMap::<u32, usize>::default();
        for hash in queries.iter().flat_map(|query| hashes(&pipeline, query)) {
            *counts.entry(hash).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts.into_iter().map(|(hash, count)| (count, hash)));
        counts.sort_unstable_by(|a, b| b.cmp(a));
        counts.truncate(MOST_FEATURES);
        let rarity = |count: usize| (1.0 + queries.len() as f32 / count as f32).ln();
        let features = counts.iter().enumerate().map(|(row, &(n, hash))| (hash, (row, rarity(n))));
        let mut imitation = Self {
            pipeline,
            features: features.collect(),
            unseen: rarity(1),
            table: Array2::zeros((counts.len(), vectors.ncols())),
        };

        let inputs = queries.iter().map(|query| imitation.input(query));
        let mut examples = Vec::from_iter(inputs.zip(vectors.outer_iter()));
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for rate in RATES {
            examples.shuffle(&mut random);
            for (input, target) in &examples {
                let mut error: Array1<f32> = -target;
                imitation.add_prediction(input, error.view_mut());
                for &(row, value) in input {
                    imitation.table.row_mut(row).scaled_add(-rate * value, &error);
                }
            }
        }
        Ok(imitation)
    }

    pub fn predict(&self, queries: &[&str]) -> Array2<f32> {
        let mut vectors = Array2::zeros((queries.len(), self.table.ncols()));
        let rows = Vec::from_iter(vectors.outer_iter_mut()).into_par_iter().zip(queries);
        rows.for_each(|(row, query)| self.add_prediction(&self.input(query), row));
        vectors
    }

    fn add_prediction(&self, input: &[(usize, f32)], mut sum: ArrayViewMut1<f32>) {
        input.iter().for_each(|&(row, value)| sum.scaled_add(value, &self.table.row(row)));
    }

    /// Rows of the table and their weights, which with the unseen features' have length 1.
    fn input(&self, query: &str) -> Vec<(usize, f32)> {
        let hashes = hashes(&self.pipeline, query);
        let mut input = Vec::from_iter(hashes.iter().filter_map(|h| self.features.get(h).copied()));
        let unseen = (hashes.len() - input.len()) as f32 * self.unseen.powi(2);
        let length = (unseen + input.iter().map(|(_, value)| value * value).sum::<f32>()).sqrt();
        input.iter_mut().for_each(|(_, value)| *value /= length);
        input
    }
}

fn hashes(pipeline: &Pipeline, query: &str) -> Vec<u32> {
    let (mut tokens, mut hashes) = (Tokens::default(), Vec::new());
    pipeline.tokenize(query, &mut tokens);
    word_ngram_hashes(&tokens, 2, |hash| hashes.push(hash));
    for token in tokens.iter() {
        CharNgrams { min: 4, max: 4 }.for_each_hash(token.text, |hash| hashes.push(hash));
    }
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_query_gets_the_vector_of_those_that_share_its_words() {
        let queries = ["weather in rome", "weather oslo", "train to rome", "train oslo"];
        let vectors = array![[1.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0]];
        let found = Imitation::fit(&queries, &vectors).unwrap().predict(&["wether rome", "xyz"]);
        assert!(found[[0, 0]] > 2.0 * found[[0, 1]].abs(), "{found}");
        assert_eq!(found.row(1), array![0.0, 0.0]);
    }
}
