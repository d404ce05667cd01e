//! What can go wrong while setting up. Tokenising and matching never fail.

use std::{io, path::PathBuf};

/// Why a pipeline, a rule set or a tagger could not be made.
#[derive(Debug, thiserror::Error)]
pub enum TextError {
    /// `index` counts from 0 in the patterns given.
    #[error("rule {} is not a usable pattern: {cause}", index + 1)]
    Rule { index: usize, cause: String },

    #[error(
        "the rules are too large together ({0}); use fewer, or smaller counts in repetitions such as {{1,50}}"
    )]
    RulesTooLarge(String),

    #[error("the lexicon is not usable: {0}; correct or remove that term")]
    Lexicon(String),

    #[error("the tagger is not usable: {0}")]
    Tagger(String),

    #[error("cannot train a tagger: {0}")]
    Corpus(String),

    #[error("the lexicon and taggers name more than {limit} tags; merge some of the types")]
    TooManyTags { limit: usize },

    #[error("cannot read the tagger {}: {cause}; give a file that `intent tagger` wrote", path.display())]
    ReadTagger { path: PathBuf, cause: io::Error },

    #[error("cannot write the tagger {}: {cause}; name a file in a writable folder", path.display())]
    WriteTagger { path: PathBuf, cause: io::Error },
}
