use intent_classifier::QueryError;
use intent_data::{Examples, Location};
use intent_model::ExecutorError;

#[derive(Debug, thiserror::Error)]
pub enum EvaluationError {
    #[error("there are no rows to evaluate; give a file with labelled queries")]
    NoRows,
    #[error(
        "no row has the out-of-scope label {0:?}; spell it as the data does, or drop --out-of-scope"
    )]
    AbsentLabel(String),
    #[error(
        "the model gives one label a query, but there is none on {count}: {0}. Add labels, or leave such \
         rows out with --skip-unlabelled",
        count = .0.counted("row", "rows")
    )]
    Unlabelled(Examples),
    #[error(
        "the model gives one label a query, but there are several on {count}: {0}. Keep one label a row, \
         or train a model with --multi-label",
        count = .0.counted("row", "rows")
    )]
    SeveralLabels(Examples),
    #[error("{location}: {cause}")]
    Unanswered { location: Location, cause: QueryError },
    #[error(transparent)]
    Executor(#[from] ExecutorError),
}
