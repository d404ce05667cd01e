//! Skip-gram word vectors with negative sampling, trained on a raw corpus.
//!
//! The words of a window share their negative samples, which makes each step a small dense
//! product. Threads share the tables without locks.
//!
//! ```
//! use intent_word2vec::{Corpus, Settings, train};
//!
//! let corpus = Corpus::from_iter([["rain", "in", "paris"], ["rain", "in", "rome"]]);
//! let vectors = train(&corpus, &Settings { min_count: 1, ..Settings::default() }, |_| {})?;
//! assert_eq!(vectors.get("paris").map(<[f32]>::len), Some(100));
//! # Ok::<(), intent_word2vec::Word2VecError>(())
//! ```

#![forbid(unsafe_code)]

mod corpus;
mod error;
mod file;
mod kernel;
mod learner;
mod noise;
mod plot;
mod settings;
mod similarity;
mod table;
mod tokenising;
mod train;
mod vocabulary;

pub use corpus::Corpus;
pub use error::Word2VecError;
pub use file::{Form, write_vectors};
pub use plot::{Likeness, Panel, Plot};
pub use settings::Settings;
pub use similarity::{Neighbour, neighbours};
pub use tokenising::CorpusBuilder;
pub use train::train;
