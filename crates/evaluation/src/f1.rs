//! Accuracy, precision, recall and F1, as scikit-learn gives them with `zero_division=0`.

use serde::Serialize;

/// The figures for one level of labels, each from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Level {
    pub accuracy: f64,
    pub macro_f1: f64,
    pub micro_f1: f64,
    pub weighted_f1: f64,
    /// The labels that are true of some row or predicted for one, sorted by name.
    pub labels: Vec<LabelFigures>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LabelFigures {
    pub label: String,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// How many rows truly have the label.
    pub support: usize,
    /// How many rows the model gave it to.
    pub predicted: usize,
}

impl LabelFigures {
    /// `labels` from the lowest F1 up. Among equals, the commoner label matters more.
    pub fn weakest_first(labels: &[Self]) -> Vec<&Self> {
        let mut labels = Vec::from_iter(labels);
        labels.sort_by(|a, b| a.f1.total_cmp(&b.f1).then(b.support.cmp(&a.support)));
        labels
    }
}

pub(crate) struct LevelTally {
    rows: usize,
    right: usize,
    labels: Vec<LabelCounts>,
}

#[derive(Clone, Copy, Default)]
struct LabelCounts {
    support: usize,
    predicted: usize,
    hits: usize,
}

impl LevelTally {
    pub fn new(labels: usize) -> Self {
        Self { rows: 0, right: 0, labels: vec![LabelCounts::default(); labels] }
    }

    /// Both lists are sorted and distinct.
    pub fn add(&mut self, truth: &[usize], predicted: &[usize]) {
        self.rows += 1;
        self.right += usize::from(truth == predicted);
        for &label in predicted {
            self.labels[label].predicted += 1;
        }
        for &label in truth {
            self.labels[label].support += 1;
            self.labels[label].hits += usize::from(predicted.binary_search(&label).is_ok());
        }
    }

    pub fn finish(self, names: &[&str]) -> Level {
        let mut labels: Vec<_> = (self.labels.iter().zip(names))
            .filter(|(counts, _)| counts.support + counts.predicted > 0)
            .map(|(counts, name)| counts.figures(name))
            .collect();
        labels.sort_by(|a, b| a.label.cmp(&b.label));

        let total = LabelCounts {
            support: self.labels.iter().map(|counts| counts.support).sum(),
            predicted: self.labels.iter().map(|counts| counts.predicted).sum(),
            hits: self.labels.iter().map(|counts| counts.hits).sum(),
        };
        let weighted = labels.iter().map(|label| label.f1 * label.support as f64);
        Level {
            accuracy: share(self.right, self.rows),
            macro_f1: mean(labels.iter().map(|label| label.f1).sum(), labels.len()),
            micro_f1: total.f1(),
            weighted_f1: mean(weighted.sum(), total.support),
            labels,
        }
    }
}

impl LabelCounts {
    fn f1(self) -> f64 {
        share(2 * self.hits, self.support + self.predicted)
    }

    fn figures(self, name: &str) -> LabelFigures {
        LabelFigures {
            label: name.to_owned(),
            precision: share(self.hits, self.predicted),
            recall: share(self.hits, self.support),
            f1: self.f1(),
            support: self.support,
            predicted: self.predicted,
        }
    }
}

/// A share of nothing is 0.
pub(crate) fn share(part: usize, whole: usize) -> f64 {
    mean(part as f64, whole)
}

pub(crate) fn share_if_any(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| share(part, whole))
}

/// A mean of nothing is 0.
pub(crate) fn mean(sum: f64, count: usize) -> f64 {
    if count == 0 { 0.0 } else { sum / count as f64 }
}
