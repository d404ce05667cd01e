//! Finds fixed phrases that begin and end on token boundaries.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError};

use crate::Tokens;

#[derive(Clone, Debug)]
pub(crate) struct PhraseMatch {
    /// Its position among the phrases given to the finder.
    pub phrase: usize,
    pub tokens: Range<usize>,
    pub byte_length: usize,
}

pub(crate) struct PhraseFinder(AhoCorasick);

impl PhraseFinder {
    /// The phrases must be normalised already.
    pub fn new<'a>(phrases: impl IntoIterator<Item = &'a str>) -> Result<Self, BuildError> {
        // Unlike a DFA, this kind stays small whatever the phrases are.
        AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(phrases).map(Self)
    }

    /// Replaces `tokens.phrase_matches` with every match. Overlapping ones are all kept: asking the
    /// automaton for the longest would let one that ends inside a token hide a valid one.
    pub fn find(&self, tokens: &mut Tokens) {
        let Tokens { normalised, spans, phrase_matches, .. } = tokens;
        phrase_matches.clear();
        phrase_matches.extend(self.0.find_overlapping_iter(normalised.text()).filter_map(
            |found| {
                let first =
                    spans.binary_search_by_key(&found.start(), |span| span.bytes.start).ok()?;
                let last = spans.binary_search_by_key(&found.end(), |span| span.bytes.end).ok()?;
                (!found.is_empty()).then(|| PhraseMatch {
                    phrase: found.pattern().as_usize(),
                    tokens: first..last + 1,
                    byte_length: found.len(),
                })
            },
        ));
    }
}
