use std::hash::Hash;

use foldhash::HashMap;
use intent_text::{Pipeline, TextSettings, Tokens, word_ngram_hashes};
use rayon::prelude::*;

use crate::TrainError;

/// The number of rows that each word, and each word n-gram, is in.
#[derive(Default)]
pub struct Counts {
    pub words: HashMap<String, Count>,
    pub word_ngrams: HashMap<u32, Count>,
}

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub rows: u32,
    /// Counts from 1, within one thread's share of the rows.
    last_row: u32,
}

impl Count {
    fn see_in(&mut self, row: u32) {
        self.rows += u32::from(self.last_row != row);
        self.last_row = row;
    }
}

pub fn count<'a>(
    text: &TextSettings,
    longest_ngram: usize,
    queries: impl Iterator<Item = &'a str>,
) -> Result<Counts, TrainError> {
    let pipeline = Pipeline::new(text)?;
    let queries = Vec::from_iter(queries);
    let shares = queries.par_chunks(queries.len().div_ceil(rayon::current_num_threads()).max(1));
    let counts = shares.map(|queries| count_share(&pipeline, longest_ngram, queries));
    Ok(counts.reduce(Counts::default, |left, right| Counts {
        words: sum(left.words, right.words),
        word_ngrams: sum(left.word_ngrams, right.word_ngrams),
    }))
}

fn sum<Key: Hash + Eq>(
    left: HashMap<Key, Count>,
    right: HashMap<Key, Count>,
) -> HashMap<Key, Count> {
    let (mut larger, smaller) =
        if left.len() < right.len() { (right, left) } else { (left, right) };
    smaller.into_iter().for_each(|(key, count)| larger.entry(key).or_default().rows += count.rows);
    larger
}

fn count_share(pipeline: &Pipeline, longest_ngram: usize, queries: &[&str]) -> Counts {
    let (mut counts, mut tokens) = (Counts::default(), Tokens::default());
    for (query, index) in queries.iter().zip(1..) {
        pipeline.tokenize(query, &mut tokens);
        for token in tokens.iter() {
            match counts.words.get_mut(token.text) {
                Some(count) => count.see_in(index),
                None => counts.words.entry(token.text.into()).or_default().see_in(index),
            }
        }
        word_ngram_hashes(&tokens, longest_ngram, |hash| {
            counts.word_ngrams.entry(hash).or_default().see_in(index)
        });
    }
    counts
}

impl Counts {
    /// Each word with its rows, most frequent first.
    pub fn words_by_frequency(&self) -> Vec<(&str, u32)> {
        most_frequent(self.words.iter().map(|(word, count)| (word.as_str(), count.rows)))
    }
}

/// Ties go by the key, so that the order never depends on a hash map's.
pub fn most_frequent<Key: Ord + Copy + Send>(
    counts: impl Iterator<Item = (Key, u32)>,
) -> Vec<(Key, u32)> {
    let mut counts: Vec<_> = counts.collect();
    counts.par_sort_unstable_by_key(|&(key, rows)| (std::cmp::Reverse(rows), key));
    counts
}
