//! Every query's short sentences, with each word and pattern stored once.

use intent_text::Tokens;

use crate::analysis::{Analyser, Role, Word, spell};
use crate::tally::{Tally, add, key};

/// Places in [`Corpus`]'s tables, which are in order of first appearance.
pub(crate) type WordId = u32;
pub(crate) type PatternId = usize;

/// A distinct query of a log.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    pub text: &'a str,
    /// How often it was asked.
    pub count: usize,
    /// Used only to score the clusters.
    pub label: Option<&'a str>,
}

/// A log, cut into short sentences.
#[derive(Debug)]
pub struct Corpus<'a> {
    pub(crate) queries: Vec<Query<'a>>,
    /// In the order of the queries.
    pub(crate) sentences: Vec<Sentence>,
    pub(crate) words: Tally<Word>,
    pub(crate) patterns: Tally<Box<[WordId]>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sentence {
    pub query: usize,
    pub pattern: PatternId,
    /// Its first entity. Without one it speaks of the last that its query declared, or the next.
    pub declared: Option<WordId>,
}

impl<'a> Corpus<'a> {
    pub fn new(analyser: &Analyser, queries: Vec<Query<'a>>) -> Self {
        let (mut words, mut patterns) = (Tally::default(), Tally::default());
        let (mut sentences, mut tokens) = (Vec::new(), Tokens::default());
        for (query, &Query { text, count, .. }) in queries.iter().enumerate() {
            let analysed = analyser.sentences(text, &mut tokens);
            let ids = |sentence: Vec<Word>| {
                Box::from_iter(
                    sentence.into_iter().map(|word| add(&mut words, word, count) as WordId),
                )
            };
            let analysed = Vec::from_iter(analysed.into_iter().map(ids));
            let first_entity = |pattern: &[WordId]| {
                pattern.iter().copied().find(|&id| key(&words, id as usize).role == Role::Entity)
            };
            let mut declared = analysed.iter().find_map(|pattern| first_entity(pattern));
            for pattern in analysed {
                declared = first_entity(&pattern).or(declared);
                sentences.push(Sentence {
                    query,
                    pattern: add(&mut patterns, pattern, count),
                    declared,
                });
            }
        }
        Self { queries, sentences, words, patterns }
    }

    /// Its nouns, verbs and adjectives: the words to look for in a file of vectors.
    pub fn content_words(&self) -> impl Iterator<Item = &str> {
        self.words.keys().filter(|word| word.is_content()).map(|word| word.text.as_str())
    }

    /// Whether any query has a term of the lexicon.
    pub fn has_entities(&self) -> bool {
        self.words.keys().any(|word| word.role == Role::Entity)
    }

    pub(crate) fn word(&self, id: WordId) -> &Word {
        key(&self.words, id as usize)
    }

    pub(crate) fn pattern(&self, id: PatternId) -> &[WordId] {
        key::<Box<_>>(&self.patterns, id)
    }

    /// The words of a pattern that count towards its vector.
    pub(crate) fn gist(&self, id: PatternId) -> impl Iterator<Item = WordId> + Clone {
        self.pattern(id).iter().copied().filter(|&word| self.word(word).role != Role::Other)
    }

    pub(crate) fn spell(&self, words: &[WordId]) -> String {
        spell(words.iter().map(|&word| self.word(word)))
    }

    pub(crate) fn count_of(&self, sentence: &Sentence) -> usize {
        self.queries[sentence.query].count
    }

    pub(crate) fn type_of(&self, entity: Option<WordId>) -> Option<&str> {
        self.word(entity?).entity_type()
    }

    /// About `most` sentences, spread evenly from the first to the last.
    pub(crate) fn some_sentences(&self, most: usize) -> impl Iterator<Item = &Sentence> {
        self.sentences.iter().step_by(self.sentences.len().div_ceil(most).max(1))
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::analysis::tests::analyser;

    pub fn corpus<'a>(queries: &[(&'a str, usize)]) -> Corpus<'a> {
        let queries = queries.iter().map(|&(text, count)| Query { text, count, label: None });
        Corpus::new(&analyser(), queries.collect())
    }

    #[test]
    fn a_sentence_without_an_entity_takes_one_from_its_own_query() {
        let corpus = corpus(&[("怎么办？胃痛，是胃炎吗，怎么办", 2), ("怎么办", 3)]);
        let declared = |sentence: &Sentence| corpus.type_of(sentence.declared);
        assert_eq!(
            Vec::from_iter(corpus.sentences.iter().map(declared)),
            [Some("symptom"), Some("symptom"), Some("disease"), Some("disease"), None]
        );
        assert_eq!(Vec::from_iter(corpus.patterns.values().copied()), [7, 2, 2]);
    }
}
