//! From probabilities to a decision.

use intent_model::{AnyManifest, Features, Head, LabelId};
use intent_text::Tokens;

use crate::Reason;
use crate::ranking::top;

/// All that a model makes of one query.
#[derive(Clone, Copy)]
pub struct Assessment<'a> {
    pub(crate) manifest: &'a AnyManifest,
    pub tokens: &'a Tokens,
    pub features: &'a Features,
    /// One for each label, or none for a blank query. A forcing rule gives its label 1.
    pub probabilities: &'a [f32],
    /// What the network's head reads. Empty for a blank query, or a network that is the bag alone.
    pub query_vector: &'a [f32],
    /// One for each token, or none if the network has no attention.
    pub attention: &'a [f32],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub intent: Option<LabelId>,
    pub reason: Reason,
    /// For a multi-label model, every chosen label, most probable first. Otherwise empty.
    pub labels: Vec<LabelId>,
}

impl Assessment<'_> {
    /// The most probable label, whatever the thresholds.
    pub fn top(&self) -> Option<LabelId> {
        top(self.probabilities).map(|index| LabelId(index as u32))
    }

    /// `threshold` replaces the model's own thresholds.
    pub fn decide(&self, threshold: Option<f32>) -> Decision {
        self.decide_given(self.top(), threshold)
    }

    pub(crate) fn decide_given(&self, top: Option<LabelId>, threshold: Option<f32>) -> Decision {
        let abstain = |reason| Decision { intent: None, reason, labels: Vec::new() };
        let Some(top) = top else {
            return abstain(Reason::Blank);
        };
        let known = &self.manifest.labels;
        if known.out_of_scope == Some(top) {
            return abstain(Reason::OutOfScope);
        }
        let is_chosen = |&label: &LabelId| {
            self.probabilities[label.index()] >= self.threshold_for(label, threshold)
        };
        let mut labels = Vec::new();
        let intent = match known.head {
            Head::Softmax => Some(top).filter(is_chosen),
            Head::Sigmoid => {
                let all = (0..known.names.len() as u32).map(LabelId);
                labels.extend(all.filter(is_chosen).filter(|&id| Some(id) != known.out_of_scope));
                let probability = |label: &LabelId| self.probabilities[label.index()];
                labels.sort_by(|a, b| probability(b).total_cmp(&probability(a)));
                labels.first().copied()
            }
        };
        match intent {
            None => abstain(Reason::Unsure),
            Some(label) if self.features.forced().contains(&label) => {
                Decision { intent, reason: Reason::Rule, labels }
            }
            Some(_) => Decision { intent, reason: Reason::Model, labels },
        }
    }

    pub(crate) fn threshold_for(&self, label: LabelId, threshold: Option<f32>) -> f32 {
        threshold.unwrap_or(self.manifest.calibration.thresholds[label.index()])
    }

    /// One for each parent of the taxonomy, or none without one or for a blank query: the sum of
    /// its labels' probabilities, or the highest of them if labels do not exclude each other.
    pub fn parent_probabilities(&self) -> Vec<f32> {
        let labels = &self.manifest.labels;
        let Some(taxonomy) = labels.taxonomy.as_ref().filter(|_| !self.tokens.is_empty()) else {
            return Vec::new();
        };
        let mut parents = vec![0.0f32; taxonomy.parents.len()];
        for (&parent, &probability) in taxonomy.parent_of.iter().zip(self.probabilities) {
            parents[parent] = match labels.head {
                Head::Softmax => (parents[parent] + probability).min(1.0),
                Head::Sigmoid => parents[parent].max(probability),
            };
        }
        parents
    }
}
