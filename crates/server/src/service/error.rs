use std::time::Duration;

use intent_classifier::{QueryError, QueueError};
use intent_model::ExecutorError;

/// Why a request has no answer. Each adapter gives these its own protocol's statuses.
#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error("the server has no model yet; add one with `intent publish`")]
    NoModel,
    #[error("the request needs `model`, since the server has {served} and no --default-model")]
    ModelRequired { served: String },
    #[error("there is no model named `{asked}`; the server has {served}")]
    UnknownModel { asked: String, served: String },
    #[error("the model `{model}` has no version {asked}; the server has {served}")]
    UnknownVersion { model: String, asked: u64, served: String },
    #[error("the model `{model}` is n-grams or rules alone, and has no embedding; train a network")]
    NoEmbedding { model: String },
    #[error("`threshold` must be from 0 to 1")]
    InvalidThreshold,
    /// `index` is the query's place in a bulk request.
    #[error("{}{cause}", index.map_or(String::new(), |index| format!("queries[{index}]: ")))]
    Query { index: Option<usize>, cause: QueryError },
    #[error("the request has more than {limit} queries; split it")]
    TooManyQueries { limit: usize },
    #[error(
        "the reply would have more than {limit} values; send fewer queries, or ask for fewer outputs or a lower `top_k`"
    )]
    TooManyValues { limit: usize },
    #[error("the server has too much work waiting; try again shortly")]
    Overloaded,
    #[error("the request was not answered within {timeout:?}; send fewer queries or try again")]
    DeadlineExceeded { timeout: Duration },
    #[error("the request needs a valid key or token, as `Authorization: Bearer KEY`")]
    Unauthenticated,
    #[error("the model failed: {0}")]
    Executor(#[from] ExecutorError),
    #[error("a worker failed")]
    WorkerFailed,
}

impl From<QueueError> for ServiceError {
    fn from(error: QueueError) -> Self {
        match error {
            QueueError::Overloaded => Self::Overloaded,
            // Whoever set the deadline fills in its length.
            QueueError::Expired => Self::DeadlineExceeded { timeout: Duration::ZERO },
            QueueError::WorkerFailed => Self::WorkerFailed,
        }
    }
}

impl ServiceError {
    /// A name that programs can match on, the same in every protocol.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoModel => "no_model",
            Self::ModelRequired { .. } => "missing_model",
            Self::UnknownModel { .. } => "unknown_model",
            Self::UnknownVersion { .. } => "unknown_version",
            Self::NoEmbedding { .. } => "no_embedding",
            Self::InvalidThreshold => "invalid_field",
            Self::Query { cause, .. } => cause.code(),
            Self::TooManyQueries { .. } => "too_many_queries",
            Self::TooManyValues { .. } => "too_many_values",
            Self::Overloaded => "overloaded",
            Self::DeadlineExceeded { .. } => "deadline_exceeded",
            Self::Unauthenticated => "unauthenticated",
            Self::Executor(_) | Self::WorkerFailed => "internal",
        }
    }
}
