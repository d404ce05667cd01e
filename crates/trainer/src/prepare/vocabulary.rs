//! Chooses which words and n-grams get a row.

use std::cmp::Reverse;
use std::path::Path;

use foldhash::HashMap;
use intent_data::{LabelledQueries, WordVectors, read_vectors};
use intent_model::{Dimensions, Manifest, Vocabulary};
use intent_text::{Pipeline, TextSettings, Tokens, word_ngram_hashes};

use crate::TrainError;

/// What is seen only once may be private, such as a phone number.
const PRIVATE_BELOW: u32 = 2;

/// The most values in the rows of either kind of n-gram. The most frequent are kept.
const NGRAM_BUDGET: usize = 32 << 20;

/// The number of rows that each word, and each word n-gram, is in.
#[derive(Default)]
struct Counts {
    words: HashMap<String, Count>,
    word_ngrams: HashMap<u32, Count>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    rows: u32,
    last_row: Option<usize>,
}

impl Count {
    fn see_in(&mut self, row: usize) {
        self.rows += u32::from(self.last_row.replace(row) != Some(row));
    }
}

fn count(
    text: &TextSettings,
    longest_ngram: usize,
    data: &LabelledQueries,
) -> Result<Counts, TrainError> {
    let pipeline = Pipeline::new(text)?;
    let (mut counts, mut tokens) = (Counts::default(), Tokens::default());
    for (index, row) in data.iter().enumerate() {
        pipeline.tokenize(row.text, &mut tokens);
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

/// Streams a file of word vectors, and keeps those of the words in `data`.
pub fn read_vectors_for(
    path: &Path,
    text: &TextSettings,
    data: &LabelledQueries,
) -> Result<WordVectors, TrainError> {
    let words = count(text, 0, data)?.words;
    Ok(read_vectors(path, |word| words.contains_key(word))?)
}

/// Paper A's rule: the words that have a pretrained vector, and those in `min_count` rows.
pub fn choose(
    manifest: &Manifest,
    data: &LabelledQueries,
    min_count: u32,
    vectors: Option<&WordVectors>,
) -> Result<Vocabulary, TrainError> {
    let spec = &manifest.network;
    let counts = count(&manifest.text, spec.bag.word_ngrams, data)?;
    let words = counts
        .words
        .iter()
        .map(|(word, count)| (word.as_str(), count.rows))
        .filter(|_| spec.reads_words());

    let mut char_ngrams = HashMap::<u32, u32>::default();
    if let Some(ngrams) = manifest.char_ngrams {
        for (word, rows) in words.clone() {
            ngrams.for_each_hash(word, |hash| *char_ngrams.entry(hash).or_default() += rows);
        }
    }
    let is_pretrained = |word| vectors.is_some_and(|vectors| vectors.get(word).is_some());
    let words =
        words.filter(|&(word, rows)| rows >= min_count.max(PRIVATE_BELOW) || is_pretrained(word));
    let word_ngrams = counts.word_ngrams.iter().map(|(&hash, count)| (hash, count.rows));
    let bag_width = spec.bag_width(Dimensions { tags: 0, labels: manifest.labels.names.len() });

    Ok(Vocabulary::new(
        &most_frequent(words, usize::MAX),
        &most_frequent(char_ngrams.into_iter(), NGRAM_BUDGET / spec.word_dimension.max(1)),
        &most_frequent(
            word_ngrams.filter(|&(_, rows)| rows >= PRIVATE_BELOW),
            NGRAM_BUDGET / bag_width,
        ),
    )?)
}

/// Ties go by the key, so that the order never depends on a hash map's.
fn most_frequent<Key: Ord + Copy>(
    counts: impl Iterator<Item = (Key, u32)>,
    most: usize,
) -> Vec<Key> {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable_by_key(|&(key, count)| (Reverse(count), key));
    counts.into_iter().take(most).map(|(key, _)| key).collect()
}
