//! What one threshold gives: how much is answered, and how well.

use serde::Serialize;

use crate::f1::share_if_any;

/// A share is `None` if it has no rows to count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct OperatingPoint {
    /// `None` if labels have different thresholds.
    pub threshold: Option<f32>,
    /// The share of in-scope rows that get an intent.
    pub coverage: Option<f64>,
    /// The share of all answers that are right. One to an out-of-scope row is wrong.
    pub precision_when_answering: Option<f64>,
    /// The share of out-of-scope rows that get no intent.
    pub out_of_scope_recall: Option<f64>,
}

/// The rows that got an intent under one threshold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Answers {
    in_scope: usize,
    out_of_scope: usize,
    right: usize,
}

/// How many rows there are of each kind, answered or not.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowCounts {
    pub in_scope: usize,
    pub out_of_scope: usize,
}

impl Answers {
    pub fn add(&mut self, is_in_scope: bool, has_true_labels: bool) {
        self.in_scope += usize::from(is_in_scope);
        self.out_of_scope += usize::from(!is_in_scope);
        self.right += usize::from(is_in_scope && has_true_labels);
    }

    pub fn among(self, rows: RowCounts, threshold: Option<f32>) -> OperatingPoint {
        let rightly_refused = rows.out_of_scope - self.out_of_scope;
        OperatingPoint {
            threshold,
            coverage: share_if_any(self.in_scope, rows.in_scope),
            precision_when_answering: share_if_any(self.right, self.in_scope + self.out_of_scope),
            out_of_scope_recall: share_if_any(rightly_refused, rows.out_of_scope),
        }
    }
}
