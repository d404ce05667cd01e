//! Carries a corpus's tags over to the tokens that the pipeline would make of the same sentence.

use std::ops::Range;

use super::{TaggerKind, features::Sentence};
use crate::normalise;

/// Treebanks write these as words of their own, but people type them joined to the word before.
const CLITICS: [&str; 7] = ["n't", "'s", "'m", "'re", "'ve", "'ll", "'d"];

const OUTSIDE: &str = "O";

pub(super) struct AlignedSentence {
    pub sentence: Sentence,
    /// The true tag of each piece.
    pub tags: Vec<String>,
    /// The pieces that begin in each of the corpus's words, leaving out blank words.
    pub words: Vec<Range<usize>>,
}

impl AlignedSentence {
    pub fn new(kind: TaggerKind, tagged_words: &[(String, String)]) -> Self {
        let mut text = String::new();
        let mut placed = Vec::new();
        for (word, tag) in tagged_words {
            let word = normalise(word);
            if word.is_empty() {
                continue;
            }
            if !text.is_empty() && !CLITICS.contains(&word.as_str()) {
                text.push(' ');
            }
            placed.push((text.len()..text.len() + word.len(), tag.as_str()));
            text.push_str(&word);
        }
        let sentence = Sentence::of(&text);

        let mut tags = Vec::new();
        let mut words = Vec::new();
        let mut open_entity = None;
        for (bytes, tag) in placed {
            let pieces = sentence.piece_from(bytes.start)..sentence.piece_from(bytes.end);
            for piece in pieces.clone() {
                tags.push(match (kind, entity_type(tag)) {
                    (TaggerKind::PartOfSpeech, _) => tag.to_owned(),
                    (TaggerKind::Entity, None) => OUTSIDE.to_owned(),
                    (TaggerKind::Entity, Some(name))
                        if piece == pieces.start && begins_entity(tag, open_entity) =>
                    {
                        format!("B-{name}")
                    }
                    (TaggerKind::Entity, Some(name)) => format!("I-{name}"),
                });
            }
            open_entity = entity_type(tag);
            words.push(pieces);
        }
        Self { sentence, tags, words }
    }
}

/// The type that an entity tag names, under BIO, BIOES, BILOU or no scheme at all.
pub(super) fn entity_type(tag: &str) -> Option<&str> {
    match tag.split_once('-') {
        Some(("B" | "I" | "M" | "E" | "S" | "L" | "U", name)) => Some(name),
        _ => (tag != OUTSIDE).then_some(tag),
    }
}

/// Whether an entity tag starts a new entity, given the type of the tag before it.
pub(super) fn begins_entity(tag: &str, previous_type: Option<&str>) -> bool {
    matches!(tag.split_once('-'), Some(("B" | "S" | "U", _))) || entity_type(tag) != previous_type
}
