//! The reusable buffer that a query is tokenised into.

use std::ops::Range;

use crate::{
    Tags, normalise::Normalised, phrases::PhraseMatch, segment::segment, tagger::Workspace,
};

/// One token of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// Normalised, and never empty.
    pub text: &'a str,
    /// Offset in the raw query, in Unicode characters. Tokens that come from a single character,
    /// as the three of `½` do, share its offsets.
    pub start: usize,
    /// Offset just past the token, in the same units.
    pub end: usize,
    pub tags: Tags,
}

/// The tokens of one query. Keep it between queries: once warm, ASCII text allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Tokens {
    pub(crate) normalised: Normalised,
    pub(crate) spans: Vec<Span>,
    pub(crate) phrase_matches: Vec<PhraseMatch>,
    pub(crate) tagger_workspace: Workspace,
}

/// A token as stored: a part of the normalised text.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub bytes: Range<usize>,
    pub tags: Tags,
    /// A lexicon term begins or ends just before this token, so no word may join across.
    pub follows_term_edge: bool,
}

impl Tokens {
    #[inline]
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Token<'_>> + Clone {
        self.spans.iter().map(|span| {
            let Range { start, end } = self.normalised.origin(span.bytes.clone());
            Token { text: &self.normalised()[span.bytes.clone()], start, end, tags: span.tags }
        })
    }

    /// The whole query, as [`normalise`](crate::normalise()) gives it.
    #[inline]
    pub fn normalised(&self) -> &str {
        self.normalised.text()
    }

    /// Replaces the contents with the untagged tokens of `query`, Han split by character.
    pub(crate) fn fill(&mut self, query: &str) {
        self.normalised.fill(query);
        self.spans.clear();
        self.spans.extend(segment(self.normalised.text()).map(|bytes| Span {
            bytes,
            tags: Tags::default(),
            follows_term_edge: false,
        }));
    }
}
