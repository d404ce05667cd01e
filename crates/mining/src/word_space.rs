//! A direction for every word of a corpus.

use intent_data::WordVectors;
use intent_word2vec::{Settings, Word2VecError};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::MiningError;
use crate::corpus::{Corpus, WordId};

/// More would add time, and nothing to the vectors of the words that patterns share.
const MOST_TRAINING_SENTENCES: usize = 100_000;

pub(crate) struct WordSpace<'a> {
    corpus: &'a Corpus<'a>,
    vectors: &'a WordVectors,
    /// Of the corpus's words. What they all share would only make every sentence alike.
    mean: Vec<f32>,
    seed: u64,
}

/// Skip-gram vectors of the patterns' own words. A log too small to learn from gives none.
pub(crate) fn train_vectors(corpus: &Corpus<'_>, seed: u64) -> Result<WordVectors, MiningError> {
    let sentences = corpus
        .some_sentences(MOST_TRAINING_SENTENCES)
        .map(|sentence| corpus.gist(sentence.pattern).map(|word| corpus.word(word).text.as_str()));
    let settings = Settings { min_count: 2, seed, ..Settings::default() };
    match intent_word2vec::train(&sentences.collect(), &settings, |_| {}) {
        Err(Word2VecError::NothingToLearn { .. }) => {
            Ok(WordVectors::from_rows(settings.dimension, std::iter::empty()))
        }
        trained => Ok(trained?),
    }
}

impl<'a> WordSpace<'a> {
    pub fn new(corpus: &'a Corpus<'a>, vectors: &'a WordVectors, seed: u64) -> Self {
        let known = Vec::from_iter(corpus.words.keys().filter_map(|word| vectors.get(&word.text)));
        let mut mean = vec![0.0; vectors.dimension()];
        for vector in &known {
            add_scaled(&mut mean, vector, 1.0 / known.len() as f32);
        }
        Self { corpus, vectors, mean, seed }
    }

    pub fn dimension(&self) -> usize {
        self.mean.len()
    }

    /// Of unit length. A word with no vector gets a random direction, so it is like no other.
    pub fn direction(&self, word: WordId) -> Vec<f32> {
        let known = self.vectors.get(&self.corpus.word(word).text).filter(|&own| own != self.mean);
        let mut direction: Vec<f32> = match known {
            Some(own) => own.iter().zip(&self.mean).map(|(own, mean)| own - mean).collect(),
            None => {
                let mut random = ChaCha8Rng::seed_from_u64(self.seed);
                random.set_stream(word.into());
                (0..self.dimension()).map(|_| random.random_range(-1.0..1.0)).collect()
            }
        };
        let length = dot(&direction, &direction).sqrt().max(f32::MIN_POSITIVE);
        direction.iter_mut().for_each(|value| *value /= length);
        direction
    }

    pub fn similarity(&self, a: WordId, b: WordId) -> f32 {
        dot(&self.direction(a), &self.direction(b))
    }
}

pub(crate) fn add_scaled(sum: &mut [f32], vector: &[f32], scale: f32) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += scale * value);
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
