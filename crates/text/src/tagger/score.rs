//! Measures a tagger against a tagged corpus.

use std::ops::Range;

use super::{
    Tagger, TaggerKind, Workspace,
    corpus::{AlignedSentence, begins_entity, entity_type},
};

/// How well a tagger did, from 0 to 1. With nothing to count, a figure is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TaggerScore {
    /// The share of the corpus's own words that got the right tag. A word that the pipeline splits
    /// is judged by its first part.
    pub accuracy: f64,
    /// F1 over whole entities, which must have the right type and extent. Entity taggers only.
    pub entity_f1: Option<f64>,
}

impl Tagger {
    /// Tags sentences of `(word, tag)` pairs afresh, and compares.
    pub fn score(&self, sentences: &[Vec<(String, String)>]) -> TaggerScore {
        let (mut words, mut right_words) = (0, 0);
        let (mut true_and_found_entities, mut right_entities) = (0, 0);
        let mut workspace = Workspace::default();
        for tagged_words in sentences {
            let aligned = AlignedSentence::new(self.kind, tagged_words);
            workspace.sentence = aligned.sentence;
            self.predict(&mut workspace);
            let truth: Vec<_> = aligned.tags.iter().map(String::as_str).collect();
            let found: Vec<_> = workspace
                .labels
                .iter()
                .map(|&label| self.labels[usize::from(label)].as_str())
                .collect();

            let is_right =
                |word: &&Range<usize>| !word.is_empty() && truth[word.start] == found[word.start];
            words += aligned.words.len();
            right_words += aligned.words.iter().filter(is_right).count();

            let (truth, found) = (entities(&truth), entities(&found));
            true_and_found_entities += truth.len() + found.len();
            right_entities += found.iter().filter(|entity| truth.contains(entity)).count();
        }
        TaggerScore {
            accuracy: share(right_words, words),
            entity_f1: (self.kind == TaggerKind::Entity)
                .then(|| share(2 * right_entities, true_and_found_entities)),
        }
    }
}

fn entities<'a>(tags: &[&'a str]) -> Vec<(&'a str, Range<usize>)> {
    let mut entities: Vec<(_, Range<usize>)> = Vec::new();
    let mut previous_type = None;
    for (at, tag) in tags.iter().enumerate() {
        if let Some(name) = entity_type(tag) {
            match entities.last_mut() {
                Some((_, extent)) if !begins_entity(tag, previous_type) => extent.end = at + 1,
                _ => entities.push((name, at..at + 1)),
            }
        }
        previous_type = entity_type(tag);
    }
    entities
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
