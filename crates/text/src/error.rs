//! What can go wrong while setting up. Tokenising and matching never fail.

use std::{io, path::PathBuf};

/// Why a pipeline, a rule set or a tagger could not be made.
#[derive(Debug, thiserror::Error)]
pub enum TextError {
    /// `index` counts from 0 in the patterns given.
    #[error("rule {} is not a usable pattern: {cause}", index + 1)]
    Rule { index: usize, cause: String },

    #[error("the rules are too large together: {0}")]
    RulesTooLarge(String),

    #[error("the lexicon is not usable: {0}")]
    Lexicon(String),

    #[error("the tagger is not usable: {0}")]
    Tagger(String),

    #[error("cannot train a tagger: {0}")]
    Corpus(String),

    #[error("the lexicon and taggers name more than {limit} tags")]
    TooManyTags { limit: usize },

    #[error("tagger file {}: {cause}", path.display())]
    TaggerFile { path: PathBuf, cause: io::Error },
}
