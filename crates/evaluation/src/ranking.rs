//! How well a model orders the labels, whatever its thresholds.

use intent_classifier::ranked;
use serde::Serialize;

use crate::f1::{mean, share};

const LARGEST_K: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ranking {
    /// scikit-learn's `label_ranking_average_precision_score`. A row with no label scores 1.
    pub average_precision: f64,
    /// scikit-learn's `label_ranking_loss`. A row with no label scores 0.
    pub ranking_loss: f64,
    /// For k from 1 to 5.
    pub top_k: [TopK; LARGEST_K],
}

/// Shares of the rows that have a label: the others have nothing to find.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TopK {
    pub k: usize,
    /// The top k hold some true label.
    pub precision: f64,
    /// The top k hold every true label.
    pub recall: f64,
}

#[derive(Default)]
pub(crate) struct RankingTally {
    /// The model's labels and the unseen ones.
    labels: usize,
    rows: usize,
    labelled_rows: usize,
    precision_sum: f64,
    loss_sum: f64,
    found_some: [usize; LARGEST_K],
    found_all: [usize; LARGEST_K],
    /// Scratch for the ranks of one row's true labels.
    ranks: Vec<usize>,
}

impl RankingTally {
    pub fn new(labels: usize) -> Self {
        Self { labels, ..Self::default() }
    }

    /// Labels past the end of `probabilities` tie for last place, and are never in the top k.
    pub fn add(&mut self, truth: &[usize], probabilities: &[f32]) {
        self.rows += 1;
        if truth.is_empty() {
            self.precision_sum += 1.0;
            return;
        }
        self.add_ranks(truth, probabilities);
        self.add_top_k(truth, probabilities);
    }

    /// Tied labels all take the worst of their places. Counting rivals spares sorting every label.
    fn add_ranks(&mut self, truth: &[usize], probabilities: &[f32]) {
        self.ranks.clear();
        self.ranks.extend(truth.iter().map(|&label| match probabilities.get(label) {
            Some(own) => probabilities.iter().filter(|&other| other >= own).count(),
            None => self.labels,
        }));
        self.ranks.sort_unstable();

        let (mut precision, mut misordered_pairs) = (0.0, 0);
        for &rank in &self.ranks {
            let true_so_far = self.ranks.partition_point(|&other| other <= rank);
            precision += share(true_so_far, rank);
            misordered_pairs += rank - true_so_far;
        }
        self.precision_sum += mean(precision, truth.len());
        self.loss_sum += share(misordered_pairs, truth.len() * (self.labels - truth.len()));
    }

    /// The top k are those that a reply would list, ties included.
    fn add_top_k(&mut self, truth: &[usize], probabilities: &[f32]) {
        self.labelled_rows += 1;
        let top = ranked(probabilities, LARGEST_K);
        let mut found = 0;
        for place in 0..LARGEST_K {
            found += usize::from(top.get(place).is_some_and(|label| truth.contains(label)));
            self.found_some[place] += usize::from(found > 0);
            self.found_all[place] += usize::from(found == truth.len());
        }
    }

    pub fn finish(self) -> Ranking {
        Ranking {
            average_precision: mean(self.precision_sum, self.rows),
            ranking_loss: mean(self.loss_sum, self.rows),
            top_k: std::array::from_fn(|place| TopK {
                k: place + 1,
                precision: share(self.found_some[place], self.labelled_rows),
                recall: share(self.found_all[place], self.labelled_rows),
            }),
        }
    }
}
