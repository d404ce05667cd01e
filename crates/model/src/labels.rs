//! What a model can answer, and how its logits become decisions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ModelError;
use crate::error::require;

/// An index into [`Labels::names`], and into a network's logits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LabelId(pub u32);

impl LabelId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Head {
    /// Exactly one label a query.
    #[default]
    Softmax,
    /// Any number of labels a query.
    Sigmoid,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Labels {
    /// Sorted and distinct.
    pub names: Vec<String>,
    pub head: Head,
    /// The label that means none of the others.
    pub out_of_scope: Option<LabelId>,
    pub taxonomy: Option<Taxonomy>,
    /// Labels that had too few examples, each with the parent that it was trained as.
    pub merged: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Taxonomy {
    /// Sorted and distinct.
    pub parents: Vec<String>,
    /// For each label, an index into `parents`.
    pub parent_of: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    /// Divides the logits.
    pub temperature: f32,
    /// Under a softmax head whose logits are all low for unfamiliar queries: the log of softmax's
    /// divisor around which a query's probabilities begin to give way to an even guess.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<f32>,
    /// For each label, the least probability at which it is chosen.
    pub thresholds: Vec<f32>,
}

impl Labels {
    pub fn id(&self, name: &str) -> Option<LabelId> {
        let index = self.names.binary_search_by(|known| known.as_str().cmp(name)).ok()?;
        Some(LabelId(index as u32))
    }

    /// What stands for `name` in data: itself, or the parent that it was merged into.
    pub fn trained_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.merged.get(name).map_or(name, String::as_str)
    }

    /// The label of [`Self::trained_name`], if the model has it.
    pub fn trained_as(&self, name: &str) -> Option<LabelId> {
        self.id(self.trained_name(name))
    }

    pub fn name(&self, id: LabelId) -> &str {
        &self.names[id.index()]
    }

    pub(crate) fn contains(&self, id: LabelId) -> bool {
        id.index() < self.names.len()
    }

    pub(crate) fn validate(&self) -> Result<(), ModelError> {
        require!(
            !self.names.is_empty() && self.names.is_sorted_by(|a, b| a < b),
            "its labels are missing, repeated or out of order"
        );
        require!(
            self.out_of_scope.is_none_or(|id| self.contains(id)),
            "its out-of-scope label is not among its labels"
        );
        if let Some(Taxonomy { parents, parent_of }) = &self.taxonomy {
            require!(
                parents.is_sorted_by(|a, b| a < b)
                    && parent_of.len() == self.names.len()
                    && parent_of.iter().all(|&parent| parent < parents.len()),
                "its taxonomy does not give each label one parent"
            );
        }
        Ok(())
    }
}

impl Calibration {
    /// Leaves logits as they are, and chooses the likelier answer.
    pub fn neutral(labels: &Labels) -> Self {
        let threshold = match labels.head {
            Head::Softmax => 0.0,
            Head::Sigmoid => 0.5,
        };
        Self { temperature: 1.0, background: None, thresholds: vec![threshold; labels.names.len()] }
    }

    pub(crate) fn validate(&self, labels: &Labels) -> Result<(), ModelError> {
        require!(
            self.temperature.is_normal() && self.temperature > 0.0,
            "its temperature is not a positive number"
        );
        require!(self.background.is_none_or(f32::is_finite), "its background is not a number");
        require!(
            self.thresholds.len() == labels.names.len()
                && self.thresholds.iter().all(|threshold| (0.0..=1.0).contains(threshold)),
            "it does not have a threshold from 0 to 1 for each label"
        );
        Ok(())
    }
}
