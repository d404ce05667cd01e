//! Text in, decision out. The trainer, the CLI and the server all answer through [`Classifier`].
#![forbid(unsafe_code)]

mod assessment;
mod batch;
mod classifier;
mod error;
mod explain;
mod options;
mod probes;
mod ranking;
mod reply;

pub use assessment::{Assessment, Decision, to_probabilities};
pub use classifier::Classifier;
pub use error::{ClassifyError, LoadError, QueryError};
pub use explain::MAX_EXPLAINED_TOKENS;
pub use options::{Limits, Options};
pub use probes::largest_difference;
pub use ranking::ranked;
pub use reply::{FromModel, Reason, Reply, Scored, TokenWeight};
