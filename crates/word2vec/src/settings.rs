use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::Word2VecError;

#[derive(Clone, Debug)]
pub struct Settings {
    pub dimension: usize,
    /// The farthest that a word's context reaches on each side. Nearer words count for more.
    pub window: usize,
    /// Random words that each true pair is told apart from.
    pub negatives: usize,
    /// Rarer words get no vector, and are left out of their sentences.
    pub min_count: u64,
    /// Words that make up more than about this share of the corpus are thinned out. 0 keeps all.
    pub sample: f64,
    /// Passes over the corpus. With `None`, a smaller corpus gets more: see [`Self::epochs_for`].
    pub epochs: Option<usize>,
    /// At the start. It falls linearly to 0.
    pub learning_rate: f32,
    /// With one thread, equal seeds give equal vectors on one machine.
    pub seed: u64,
    pub threads: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            dimension: 100,
            window: 7,
            negatives: 5,
            min_count: 5,
            sample: 1e-3,
            epochs: None,
            // fastText's for skip-gram. word2vec's 0.025 needs twice the epochs on a small corpus.
            learning_rate: 0.05,
            seed: 0,
            threads: 1,
        }
    }
}

impl Settings {
    /// The passes over a corpus of so many words. word2vec's usual five leave the vectors of a
    /// small corpus all pointing one way.
    pub fn epochs_for(&self, words: u64) -> usize {
        const WORDS_TO_READ: u64 = 20_000_000;
        self.epochs.unwrap_or((WORDS_TO_READ / words.max(1)).clamp(5, 50) as usize)
    }

    /// [`train`](crate::train()) checks too. This tells before a corpus has been read.
    pub fn check(&self) -> Result<(), Word2VecError> {
        within("the dimension", self.dimension, 1..=4096)?;
        within("the window", self.window, 1..=100)?;
        within("the number of negatives", self.negatives, 1..=100)?;
        within("the sampling threshold", self.sample, 0.0..=1.0)?;
        within("the number of epochs", self.epochs.unwrap_or(1), 1..=100_000)?;
        within("the learning rate", self.learning_rate, 1e-6..=1.0)?;
        within("the number of threads", self.threads, 1..=1024)
    }
}

fn within<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Word2VecError> {
    if range.contains(&value) {
        return Ok(());
    }
    let [least, most, value] = [range.start(), range.end(), &value].map(T::to_string);
    Err(Word2VecError::Setting { name, least, most, value })
}
