use std::fmt;

use intent_classifier::QueryError;
use intent_data::Location;
use intent_model::ExecutorError;

#[derive(Debug, thiserror::Error)]
pub enum EvaluationError {
    #[error("there are no rows to evaluate")]
    NoRows,
    #[error("no row has the out-of-scope label {0:?}")]
    AbsentLabel(String),
    #[error(
        "the model gives one label a query, but there is none on {0}. Add labels, or leave such \
         rows out with --skip-unlabelled"
    )]
    Unlabelled(MisfitRows),
    #[error(
        "the model gives one label a query, but there are several on {0}. Keep one label a row, \
         or train a model with --multi-label"
    )]
    SeveralLabels(MisfitRows),
    #[error("{location}: {cause}")]
    Unanswered { location: Location, cause: QueryError },
    #[error(transparent)]
    Executor(#[from] ExecutorError),
}

/// How many rows do not fit a model, and where the first few are.
#[derive(Debug)]
pub struct MisfitRows {
    pub count: usize,
    pub first: Vec<Location>,
}

impl MisfitRows {
    const NAMED: usize = 5;

    /// `None` if there are no `rows`.
    pub(crate) fn among(
        mut rows: impl Iterator<Item = usize>,
        locate: impl Fn(usize) -> Location,
    ) -> Option<Self> {
        let first: Vec<_> = rows.by_ref().take(Self::NAMED).map(locate).collect();
        (!first.is_empty()).then(|| Self { count: first.len() + rows.count(), first })
    }
}

impl fmt::Display for MisfitRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.count == 1 { "row" } else { "rows" };
        let places: Vec<_> = self.first.iter().map(Location::to_string).collect();
        write!(f, "{} {noun}: {}", self.count, places.join("; "))?;
        match self.count.saturating_sub(places.len()) {
            0 => Ok(()),
            more => write!(f, "; and {more} more"),
        }
    }
}
