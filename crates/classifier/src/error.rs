use intent_model::{ExecutorError, ModelError, PieceError};

use crate::MAX_EXPLAINED_TOKENS;

/// Why one query has no answer. The messages never hold its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    #[error("the query has {bytes} bytes, and the limit is {limit}; shorten it")]
    TooManyBytes { bytes: usize, limit: usize },
    #[error("the query has {tokens} tokens, and the limit is {limit}; shorten it")]
    TooManyTokens { tokens: usize, limit: usize },
    #[error(
        "the query has {tokens} tokens, and at most {MAX_EXPLAINED_TOKENS} can be explained \
         without attention; shorten it, or ask for no explanation"
    )]
    TooLongToExplain { tokens: usize },
    #[error(transparent)]
    Pieces(#[from] PieceError),
    #[error("the model's output for this query is not finite; train the model again")]
    NotFinite,
}

#[derive(Debug, thiserror::Error)]
pub enum ClassifyError {
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Executor(#[from] ExecutorError),
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Executor(#[from] ExecutorError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("it is a transformer, which only libtorch can run; drop --backend engine")]
    TransformerOnEngine,
    #[error("its probe queries cannot be answered: {0}")]
    Unanswered(ClassifyError),
    #[error(
        "on {executor}, a probe query's answer is {difference:.3} away from the one stored in \
         the model; try another --backend or --device, or train the model again"
    )]
    ProbeMismatch { executor: String, difference: f32 },
}

impl QueryError {
    /// The `code` of an error reply.
    pub fn code(self) -> &'static str {
        match self {
            Self::TooManyBytes { .. } => "query_too_long",
            Self::TooManyTokens { .. } | Self::Pieces(PieceError::TooMany { .. }) => {
                "too_many_tokens"
            }
            Self::Pieces(PieceError::Unreadable) => "unreadable_query",
            Self::TooLongToExplain { .. } => "too_long_to_explain",
            Self::NotFinite => "not_finite",
        }
    }
}
