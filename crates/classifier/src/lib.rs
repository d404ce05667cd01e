//! Text in, decision out. The trainer, the CLI and the server all answer through [`Classifier`].
//!
//! [`Backends`] chooses what runs a model, and the [`Batcher`] runs what is too long for a
//! caller's own thread.
#![forbid(unsafe_code)]

mod assessment;
mod backend;
mod batch;
mod batcher;
mod classifier;
mod cost;
mod error;
mod explain;
mod options;
mod probabilities;
mod probes;
mod ranking;
mod recipient;
mod reply;

pub use assessment::{Assessment, Decision};
pub use backend::{BackendChoice, BackendError, Backends, Workload};
pub use batcher::{
    BatchObserver, Batcher, BatcherOptions, LoadedModel, Observer, QueueError, Request, Shed,
};
pub use classifier::Classifier;
pub use error::{ClassifyError, LoadError, QueryError};
pub use explain::MAX_EXPLAINED_TOKENS;
pub use options::{Limits, Options};
pub use probabilities::{familiarity, to_probabilities};
pub use probes::largest_difference;
pub use ranking::ranked;
pub use recipient::{Answer, Recipient};
pub use reply::{FromModel, Reason, Reply, Scored, TokenWeight};
