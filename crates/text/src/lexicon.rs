//! Entities from a list of typed terms.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, btree_map::Entry},
};

use serde::{Deserialize, Serialize};

use crate::{TagId, TextError, Tokens, normalise, phrases::PhraseFinder, tags::TagNumbering};

/// Far above any real name. It bounds how many terms can end at one place, and so the matcher's size.
const MAX_TERM_BYTES: usize = 512;

/// Terms, each with an entity type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Lexicon {
    /// Each type's normalised terms, sorted, one to a line.
    terms_by_type: BTreeMap<String, String>,
}

impl Lexicon {
    /// Takes `(term, type)` pairs. Terms are normalised, blank ones are skipped, and one that is
    /// listed more than once keeps its first type.
    pub fn new(entries: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut type_by_term = BTreeMap::new();
        for (term, entity_type) in entries {
            type_by_term.entry(normalise(&term)).or_insert(entity_type);
        }
        type_by_term.remove("");

        let mut terms_by_type = BTreeMap::new();
        for (term, entity_type) in type_by_term {
            match terms_by_type.entry(entity_type) {
                Entry::Vacant(terms) => drop(terms.insert(term)),
                Entry::Occupied(terms) => terms.into_mut().extend(["\n", &term]),
            }
        }
        Self { terms_by_type }
    }

    /// The number of distinct terms.
    pub fn len(&self) -> usize {
        self.terms_by_type.values().map(|terms| terms.lines().count()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// The pipeline stage that tags a lexicon's terms.
pub(crate) struct LexiconStage {
    finder: PhraseFinder,
    tag_of_term: Vec<TagId>,
}

impl LexiconStage {
    pub fn new(lexicon: &Lexicon, numbering: &mut TagNumbering) -> Result<Self, TextError> {
        let mut terms = Vec::new();
        let mut tag_of_term = Vec::new();
        for (entity_type, lines) in &lexicon.terms_by_type {
            terms.extend(lines.lines());
            tag_of_term.resize(terms.len(), numbering.entity(entity_type)?);
        }
        check(&terms).map_err(TextError::Lexicon)?;
        let finder =
            PhraseFinder::new(terms).map_err(|error| TextError::Lexicon(error.to_string()))?;
        Ok(Self { finder, tag_of_term })
    }

    /// Where terms overlap the longest wins, and then the first. Must run before any other source
    /// of entities.
    pub fn tag(&self, tokens: &mut Tokens) {
        self.finder.find(tokens);
        let Tokens { spans, phrase_matches, .. } = tokens;
        phrase_matches
            .sort_unstable_by_key(|found| (Reverse(found.byte_length), found.tokens.start));
        for found in phrase_matches {
            let term = &mut spans[found.tokens.clone()];
            if term.iter().any(|span| span.tags.entity.is_some()) {
                continue;
            }
            for span in term {
                span.tags.entity = Some(self.tag_of_term[found.phrase]);
            }
            for edge in [found.tokens.start, found.tokens.end] {
                if let Some(span) = spans.get_mut(edge) {
                    span.follows_term_edge = true;
                }
            }
        }
    }
}

/// A deserialised lexicon may hold anything, and these faults would blow up the matcher.
fn check(terms: &[&str]) -> Result<(), String> {
    let mut seen = foldhash::HashSet::default();
    for &term in terms {
        if term.is_empty() {
            return Err("a term is blank".to_owned());
        }
        if term.len() > MAX_TERM_BYTES {
            return Err(format!("the term `{term:.40}…` is longer than {MAX_TERM_BYTES} bytes"));
        }
        if !seen.insert(term) {
            return Err(format!("the term `{term}` is listed twice"));
        }
    }
    Ok(())
}
