use foldhash::HashMap;
use intent_text::CharNgrams;

use crate::ModelError;
use crate::error::require;

/// Which row of which table each word and hashed n-gram has.
///
/// The word table holds the words, most frequent first, then the character n-grams. The bag's
/// table holds the word n-grams, then the rules. Only hashes met in training have a row, so an
/// unseen n-gram adds nothing instead of another's vector.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vocabulary {
    words: HashMap<Box<str>, u32>,
    char_ngrams: HashMap<u32, u32>,
    word_ngrams: HashMap<u32, u32>,
}

impl Vocabulary {
    pub fn new(
        words: &[&str],
        char_ngrams: &[u32],
        word_ngrams: &[u32],
    ) -> Result<Self, ModelError> {
        let vocabulary = Self {
            words: words.iter().map(|&word| word.into()).zip(0..).collect(),
            char_ngrams: char_ngrams.iter().copied().zip(words.len() as u32..).collect(),
            word_ngrams: word_ngrams.iter().copied().zip(0..).collect(),
        };
        require!(
            vocabulary.word_table_rows() == words.len() + char_ngrams.len()
                && vocabulary.word_ngram_count() == word_ngrams.len(),
            "its vocabulary repeats an entry"
        );
        Ok(vocabulary)
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    pub fn char_ngram_count(&self) -> usize {
        self.char_ngrams.len()
    }

    pub fn word_ngram_count(&self) -> usize {
        self.word_ngrams.len()
    }

    pub fn word_table_rows(&self) -> usize {
        self.words.len() + self.char_ngrams.len()
    }

    #[inline]
    pub fn word_row(&self, word: &str) -> Option<u32> {
        self.words.get(word).copied()
    }

    /// Appends the rows of a word's character n-grams, and returns the weight of each in their
    /// mean. Unseen n-grams count as zeros, so a word unlike any other gets a short vector.
    pub fn char_ngram_rows(&self, word: &str, ngrams: CharNgrams, rows: &mut Vec<u32>) -> f32 {
        let mut count = 0u32;
        ngrams.for_each_hash(word, |hash| {
            count += 1;
            rows.extend(self.char_ngrams.get(&hash));
        });
        1.0 / count.max(1) as f32
    }

    pub(crate) fn word_ngram_row(&self, hash: u32) -> Option<u32> {
        self.word_ngrams.get(&hash).copied()
    }

    /// The words, in the order of their rows.
    pub fn words(&self) -> Vec<&str> {
        in_row_order(&self.words).map(|word| &**word).collect()
    }

    pub(crate) fn char_ngram_hashes(&self) -> Vec<u32> {
        in_row_order(&self.char_ngrams).copied().collect()
    }

    pub(crate) fn word_ngram_hashes(&self) -> Vec<u32> {
        in_row_order(&self.word_ngrams).copied().collect()
    }
}

fn in_row_order<Key>(rows: &HashMap<Key, u32>) -> impl Iterator<Item = &Key> {
    let mut entries: Vec<_> = rows.iter().collect();
    entries.sort_unstable_by_key(|&(_, row)| row);
    entries.into_iter().map(|(key, _)| key)
}
