use std::collections::BTreeSet;

use intent_data::LabelledQueries;
use intent_model::{Encoder, Features, LabelId, Labels};
use intent_text::Tokens;

use crate::TrainError;

/// A row, ready for the network.
pub struct Example {
    pub features: Features,
    /// Sorted and distinct.
    pub labels: Box<[LabelId]>,
    /// A validation row may have a label that the model lacks, and so cannot get right.
    pub has_unseen_label: bool,
}

impl Example {
    /// One query that asks what both ask.
    pub fn followed_by(&self, other: &Self) -> Self {
        let labels = BTreeSet::from_iter(self.labels.iter().chain(&other.labels).copied());
        Self {
            features: self.features.followed_by(&other.features),
            labels: labels.into_iter().collect(),
            has_unseen_label: self.has_unseen_label || other.has_unseen_label,
        }
    }
}

pub fn encode(
    encoder: &Encoder,
    labels: &Labels,
    data: &LabelledQueries,
) -> Result<Vec<Example>, TrainError> {
    let ids: Vec<Option<LabelId>> =
        data.label_names().iter().map(|name| labels.trained_as(name)).collect();
    let (mut tokens, mut features) = (Tokens::default(), Features::default());
    let mut examples = Vec::with_capacity(data.len());
    for (index, row) in data.iter().enumerate() {
        encoder.pipeline().tokenize(row.text, &mut tokens);
        if tokens.is_empty() {
            return Err(TrainError::Invisible(data.location(index).to_string()));
        }
        encoder.encode(&tokens, &mut features);
        let row_ids = row.labels.iter().map(|&label| ids[label as usize]);
        let mut known: Vec<LabelId> = row_ids.clone().flatten().collect();
        known.sort_unstable();
        known.dedup();
        examples.push(Example {
            features: features.clone(),
            labels: known.into(),
            has_unseen_label: row_ids.clone().any(|id| id.is_none()),
        });
    }
    Ok(examples)
}
