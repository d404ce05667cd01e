//! Chooses which words and n-grams get a row.

use foldhash::HashMap;
use intent_data::{LabelledQueries, WordVectors};
use intent_model::{Dimensions, Manifest, Vocabulary};

use super::counts::{count, most_frequent};
use crate::TrainError;

/// What is in only one row may be private.
const PUBLIC_ROWS: u32 = 2;

/// A longer number may be a phone or an account, however often a log repeats it.
const MAX_PUBLIC_DIGITS: usize = 6;

/// A word can be pieced together from its n-grams' hashes, so rare ones are left out too. Data
/// smaller than this has little else to learn from, and keeps them.
const RARE_NGRAMS_BELOW_ROWS: usize = 2_000;

/// The most values in the rows of either kind of n-gram. The most frequent are kept.
const NGRAM_BUDGET: usize = 32 << 20;

/// Whether a word that is not pretrained may have a row.
pub fn is_common(word: &str, rows: u32, min_count: u32) -> bool {
    let digits = word.chars().filter(|character| character.is_numeric()).count();
    rows >= min_count.max(PUBLIC_ROWS) && digits <= MAX_PUBLIC_DIGITS
}

/// Paper A's rule: the words that have a pretrained vector, and those in `min_count` rows. Those
/// that only `vectors` has come last, and their n-grams get rows if a teacher will train them.
pub fn choose(
    manifest: &Manifest,
    data: &LabelledQueries,
    min_count: u32,
    vectors: Option<&WordVectors>,
    is_taught: bool,
) -> Result<Vocabulary, TrainError> {
    let spec = &manifest.network;
    let counts = count(&manifest.text, spec.bag.word_ngrams, data.iter().map(|row| row.text))?;
    let seen = if spec.reads_words() { counts.words_by_frequency() } else { Vec::new() };
    let mut unseen = vectors.map(WordVectors::words).unwrap_or_default();
    unseen.retain(|&word| !counts.words.contains_key(word));
    let is_pretrained = |word| vectors.is_some_and(|vectors| vectors.get(word).is_some());

    let mut char_ngrams = HashMap::<u32, u32>::default();
    if let Some(ngrams) = manifest.char_ngrams {
        let taught = unseen.iter().map(|&word| (word, 0)).filter(|_| is_taught);
        for (word, rows) in seen.iter().copied().chain(taught) {
            let keeps_ngrams = is_pretrained(word) || data.len() < RARE_NGRAMS_BELOW_ROWS;
            let rows = if keeps_ngrams { rows.max(PUBLIC_ROWS) } else { rows };
            ngrams.for_each_hash(word, |hash| {
                let total = char_ngrams.entry(hash).or_default();
                *total = total.saturating_add(rows);
            });
        }
    }

    let words = seen
        .into_iter()
        .filter(|&(word, rows)| is_pretrained(word) || is_common(word, rows, min_count));
    let word_ngrams = counts.word_ngrams.iter().map(|(&hash, count)| (hash, count.rows));
    let bag_width = spec.bag_width(Dimensions { tags: 0, labels: manifest.labels.names.len() });
    Ok(Vocabulary::new(
        &Vec::from_iter(words.map(|(word, _)| word).chain(unseen)),
        &common_hashes(char_ngrams.into_iter(), spec.word_dimension),
        &common_hashes(word_ngrams, bag_width),
    )?)
}

fn common_hashes(counts: impl Iterator<Item = (u32, u32)>, row_width: usize) -> Vec<u32> {
    let common = most_frequent(counts.filter(|&(_, rows)| rows >= PUBLIC_ROWS));
    common.into_iter().take(NGRAM_BUDGET / row_width.max(1)).map(|(hash, _)| hash).collect()
}
