use foldhash::HashMap;
use intent_text::{Pipeline, TextSettings, Tokens, word_ngram_hashes};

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
    last_row: Option<usize>,
}

impl Count {
    fn see_in(&mut self, row: usize) {
        self.rows += u32::from(self.last_row.replace(row) != Some(row));
    }
}

pub fn count<'a>(
    text: &TextSettings,
    longest_ngram: usize,
    queries: impl Iterator<Item = &'a str>,
) -> Result<Counts, TrainError> {
    let pipeline = Pipeline::new(text)?;
    let (mut counts, mut tokens) = (Counts::default(), Tokens::default());
    for (index, query) in queries.enumerate() {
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
    Ok(counts)
}

impl Counts {
    /// Each word with its rows, most frequent first.
    pub fn words_by_frequency(&self) -> Vec<(&str, u32)> {
        most_frequent(self.words.iter().map(|(word, count)| (word.as_str(), count.rows)))
    }
}

/// Ties go by the key, so that the order never depends on a hash map's.
pub fn most_frequent<Key: Ord + Copy>(counts: impl Iterator<Item = (Key, u32)>) -> Vec<(Key, u32)> {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable_by_key(|&(key, rows)| (std::cmp::Reverse(rows), key));
    counts
}
