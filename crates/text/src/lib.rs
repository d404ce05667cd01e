//! Turns a raw query into tokens, the same way for training and for serving.
//!
//! [`TextSettings`] travel inside the model file. A [`Pipeline`] built from them normalises a
//! query, segments it and tags it, into a reusable [`Tokens`] buffer. [`CharNgrams`],
//! [`word_ngram_hashes`] and [`RuleSet`] derive further features from those tokens.
//!
//! ```
//! use intent_text::{Pipeline, TextSettings, Tokens};
//!
//! let pipeline = Pipeline::new(&TextSettings::default())?;
//! let mut tokens = Tokens::default();
//! pipeline.tokenize("What’s 12kg in LB?", &mut tokens);
//!
//! let words: Vec<_> = tokens.iter().map(|token| token.text).collect();
//! assert_eq!(words, ["what's", "12", "kg", "in", "lb", "?"]);
//! # Ok::<(), intent_text::TextError>(())
//! ```

#![forbid(unsafe_code)]

mod chinese;
mod error;
mod lexicon;
mod ngrams;
mod normalise;
mod phrases;
mod pipeline;
mod question_words;
mod rules;
mod segment;
mod settings;
mod tagger;
mod tags;
mod tokens;

pub use chinese::chinese_word_frequency;
pub use error::TextError;
pub use lexicon::Lexicon;
pub use ngrams::{CharNgrams, word_ngram_hashes};
pub use normalise::normalise;
pub use pipeline::Pipeline;
pub use question_words::{QuestionKind, question_words};
pub use rules::RuleSet;
pub use segment::is_written_without_spaces;
pub use settings::{Segmentation, TextSettings};
pub use tagger::{Tagger, TaggerKind, TaggerScore};
pub use tags::{TagId, Tags};
pub use tokens::{Token, Tokens};
