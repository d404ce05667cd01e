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

/// What the user said about rows that do not have exactly one label.
#[derive(Clone, Copy, Debug, Default)]
pub struct LabelPolicy {
    /// `--multi-label`
    pub multi_label: bool,
    /// `--skip-unlabelled`, which applies in either mode.
    pub skip_unlabelled: bool,
}

/// Data in which every row fits the mode.
#[derive(Clone, Debug)]
pub struct Settled {
    pub data: LabelledQueries,
    pub mode: LabelMode,
    /// How many unlabelled rows were left out.
    pub skipped: usize,
}

/// Chooses the mode. A few rows that break the pattern are more likely slips than a wish for
/// another kind of model, so they are an error unless `policy` settles them.
pub fn settle_labels(data: LabelledQueries, policy: LabelPolicy) -> Result<Settled, DataError> {
    if data.label_names().is_empty() {
        return Err(DataError::NoLabels);
    }
    let unlabelled = rows_where(&data, |labels| labels == 0);
    let several = rows_where(&data, |labels| labels > 1);

    let mode =
        if policy.multi_label || is_deliberate(several.count(), data.len() - unlabelled.count()) {
            LabelMode::Multi
        } else if several.count() > 0 {
            return Err(DataError::SeveralLabels { rows: several });
        } else if unlabelled.count() > 0 && !policy.skip_unlabelled {
            return Err(DataError::Unlabelled { rows: unlabelled });
        } else {
            LabelMode::Single
        };
    let skipped = if policy.skip_unlabelled { unlabelled.count() } else { 0 };
    let data = if skipped > 0 { data.without_unlabelled() } else { data };
    Ok(Settled { data, mode, skipped })
}

/// Whether too many rows have several labels for them to be slips: a tenth and at least five, or,
/// in a tiny file, most.
fn is_deliberate(several: usize, labelled: usize) -> bool {
    (several >= 5 && several * 10 >= labelled) || several * 2 > labelled
}

fn rows_where(data: &LabelledQueries, label_count: impl Fn(usize) -> bool) -> Examples {
    let rows = (0..data.len()).filter(|&row| label_count(data.row(row).labels.len()));
    Examples::of(rows, |row| data.location(row).to_string())
}
