//! Decides whether a query has exactly one intent or any number of them.

use super::queries::LabelledQueries;
use crate::error::DataError;
use crate::excerpt::Examples;

/// How many labels a query has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelMode {
    /// Exactly one.
    Single,
    /// Any number, none included.
    Multi,
}

/// Chooses the mode. A few rows that break the pattern are more likely slips than a wish for
/// another kind of model, so they are an error unless the user asked for `multi_label`.
pub fn label_mode(data: &LabelledQueries, multi_label: bool) -> Result<LabelMode, DataError> {
    if data.label_names().is_empty() {
        return Err(DataError::NoLabels);
    }
    let unlabelled = rows_where(data, |labels| labels == 0);
    let several = rows_where(data, |labels| labels > 1);

    if multi_label || is_deliberate(several.count(), data.len() - unlabelled.count()) {
        Ok(LabelMode::Multi)
    } else if several.count() > 0 {
        Err(DataError::SeveralLabels { rows: several })
    } else if unlabelled.count() > 0 {
        Err(DataError::Unlabelled { rows: unlabelled })
    } else {
        Ok(LabelMode::Single)
    }
}

/// Whether too many rows have several labels for them to be slips: a tenth and at least five, or,
/// in a tiny file, most.
fn is_deliberate(several: usize, labelled: usize) -> bool {
    (several >= 5 && several * 10 >= labelled) || several * 2 > labelled
}

fn rows_where(data: &LabelledQueries, label_count: impl Fn(usize) -> bool) -> Examples {
    let rows = (0..data.len()).filter(|&row| label_count(data.label_ids(row).len()));
    Examples::of(rows, |row| data.location(row).to_string())
}
