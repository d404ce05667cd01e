//! A taxonomy of intents, mined from raw questions and a lexicon.
//!
//! An intent is a pair of concepts: the one that a question declares, and the one that it expects,
//! as in `<disease, treatment>`. An [`Analyser`] cuts questions into a [`Corpus`] of short
//! patterns, and [`Mined`] clusters those and names each cluster.
//!
//! ```
//! use intent_mining::{Analyser, Corpus, Mined, Query, Settings};
//!
//! let analyser = Analyser::new(vec![("Oslo".into(), "city".into())], Vec::new())?;
//! let query = Query { text: "What is the weather in Oslo?", count: 5, label: None };
//! let mined = Mined::new(&Corpus::new(&analyser, vec![query]), &Settings::default())?;
//! assert_eq!(mined.clusters[0].pattern, "[what?] is the weather in [city]");
//! assert_eq!(mined.intents[0].name, "city/weather");
//! # Ok::<(), intent_mining::MiningError>(())
//! ```

#![forbid(unsafe_code)]

mod analysis;
mod cluster;
mod clustering;
mod concepts;
mod corpus;
mod error;
mod features;
mod intents;
mod members;
mod mined;
mod report;
mod tally;
mod weights;
mod word_space;

pub use analysis::Analyser;
pub use cluster::{Cluster, Counted};
pub use corpus::{Corpus, Query};
pub use error::MiningError;
pub use features::Mix;
pub use intents::Intent;
pub use mined::{Mined, Score, Settings};
pub use report::{ConceptGraph, report};
pub use weights::GeneralText;
