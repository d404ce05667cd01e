//! Which words get a vector, and how often each is trained on.

use std::cmp::Reverse;

use rand::RngCore;

use crate::{Corpus, Settings};

/// The words that are frequent enough, most frequent first. A word's place is its row.
pub struct Vocabulary<'a> {
    pub words: Vec<&'a str>,
    pub counts: Vec<u64>,
    /// By the corpus's ids.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    row: u32,
    /// The chance that an occurrence is kept, out of 2³². Zero for a word with no row.
    chance: u32,
}

impl<'a> Vocabulary<'a> {
    pub fn new(corpus: &'a Corpus, settings: &Settings) -> Self {
        let mut kept = Vec::from_iter(corpus.words().filter(|word| word.2 >= settings.min_count));
        kept.sort_unstable_by_key(|&(_, id, count)| (Reverse(count), id));
        let (words, counts): (_, Vec<_>) =
            kept.iter().map(|&(word, _, count)| (word, count)).unzip();

        let threshold = settings.sample * counts.iter().sum::<u64>() as f64;
        let mut entries = vec![Entry::default(); corpus.distinct_word_count()];
        for (row, &(_, id, count)) in (0..).zip(&kept) {
            // The formula of word2vec's code and of gensim, which differs from the paper's.
            let ratio = threshold / count as f64;
            let chance = if ratio > 0.0 { ratio.sqrt() + ratio } else { 1.0 };
            entries[id as usize] = Entry { row, chance: (chance * f64::from(u32::MAX)) as u32 };
        }
        Self { words, counts, entries }
    }

    pub fn has_two_words_of(&self, sentence: &[u32]) -> bool {
        sentence.iter().filter(|&&id| self.entries[id as usize].chance > 0).nth(1).is_some()
    }

    /// The rows of a sentence's words, without the rare ones, and with frequent ones thinned out.
    pub fn thin(&self, sentence: &[u32], random: &mut impl RngCore) -> impl Iterator<Item = u32> {
        let entries = sentence.iter().map(|&id| self.entries[id as usize]);
        entries.filter(|entry| random.next_u32() < entry.chance).map(|entry| entry.row)
    }
}
