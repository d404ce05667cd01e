//! Sentences in memory, at four bytes a word.

use foldhash::HashMap;

/// Ends a sentence among word ids.
const END: u32 = u32::MAX;

/// Sentences of words, normalised as `intent_text`'s tokens are.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    ids: HashMap<Box<str>, u32>,
    /// By id. Ids follow the order of first sight.
    counts: Vec<u64>,
    /// Whole sentences. Each appended corpus stays a block, so that nothing large is regrown.
    blocks: Vec<Vec<u32>>,
}

/// Consecutive sentences, or part of a long one: what a thread takes at a time.
#[derive(Clone, Copy)]
pub(crate) struct Passage<'a>(&'a [u32]);

impl Corpus {
    /// Adds a sentence of any length. No word's context reaches beyond its sentence.
    pub fn add(&mut self, sentence: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut block = self.blocks.pop().unwrap_or_default();
        block.extend(sentence.into_iter().map(|word| self.count(word.as_ref(), 1)));
        if block.last().is_some_and(|&id| id != END) {
            block.push(END);
        }
        self.blocks.push(block);
    }

    /// Adds every sentence of `other`.
    pub(crate) fn append(&mut self, other: &Self) {
        let mut words = vec![""; other.counts.len()];
        other.ids.iter().for_each(|(word, &id)| words[id as usize] = word);
        let ids = words.iter().zip(&other.counts).map(|(word, &count)| self.count(word, count));
        let ids = Vec::from_iter(ids);
        let renumber = |&id: &u32| if id == END { END } else { ids[id as usize] };
        self.blocks.extend(other.blocks.iter().map(|block| block.iter().map(renumber).collect()));
    }

    /// Running words, repeats included.
    pub fn word_count(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub fn distinct_word_count(&self) -> usize {
        self.counts.len()
    }

    /// Each distinct word with its id and count, in no fixed order.
    pub(crate) fn words(&self) -> impl Iterator<Item = (&str, u32, u64)> {
        self.ids.iter().map(|(word, &id)| (&**word, id, self.counts[id as usize]))
    }

    pub(crate) fn passages(&self) -> Vec<Passage<'_>> {
        /// As word2vec cuts its sentences. Few enough for a shuffle to mix a sorted log.
        const MOST_WORDS: usize = 1000;
        let mut passages = Vec::new();
        for mut rest in self.blocks.iter().map(Vec::as_slice) {
            while !rest.is_empty() {
                let most = &rest[..rest.len().min(MOST_WORDS)];
                let length =
                    most.iter().rposition(|&id| id == END).map_or(most.len(), |end| end + 1);
                passages.push(Passage(&rest[..length]));
                rest = &rest[length..];
            }
        }
        passages
    }

    /// Counts more occurrences of a word, and gives its id.
    fn count(&mut self, word: &str, occurrences: u64) -> u32 {
        let id = self.ids.get(word).copied().unwrap_or_else(|| {
            let id = self.counts.len() as u32;
            self.ids.insert(word.into(), id);
            self.counts.push(0);
            id
        });
        self.counts[id as usize] += occurrences;
        id
    }
}

impl<S: IntoIterator<Item: AsRef<str>>> FromIterator<S> for Corpus {
    fn from_iter<I: IntoIterator<Item = S>>(sentences: I) -> Self {
        let mut corpus = Self::default();
        sentences.into_iter().for_each(|sentence| corpus.add(sentence));
        corpus
    }
}

impl<'a> Passage<'a> {
    pub fn sentences(self) -> impl Iterator<Item = &'a [u32]> {
        self.0.split(|&id| id == END)
    }
}
