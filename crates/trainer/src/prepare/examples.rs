use std::collections::BTreeSet;

use intent_data::LabelledQueries;
use intent_model::{Encoder, Features, LabelId, Labels};
use intent_text::Tokens;

use crate::TrainError;

/// A row, ready for the network.
pub struct Example {
    pub features: Features,
    pub target: Target,
}

pub enum Target {
    Labels {
        /// Sorted and distinct.
        labels: Box<[LabelId]>,
        /// A validation row may have a label that the model lacks, and so cannot get right.
        has_unseen: bool,
    },
    /// The teacher's answer to the lesson of this index.
    Lesson(usize),
}

impl Example {
    pub fn labels(&self) -> &[LabelId] {
        match &self.target {
            Target::Labels { labels, .. } => labels,
            Target::Lesson(_) => &[],
        }
    }

    pub fn has_unseen_label(&self) -> bool {
        matches!(self.target, Target::Labels { has_unseen: true, .. })
    }

    /// One query that asks what both training rows ask.
    pub fn followed_by(&self, other: &Self) -> Self {
        let labels = distinct(self.labels().iter().chain(other.labels()).copied());
        Self {
            features: self.features.followed_by(&other.features),
            target: Target::Labels { labels, has_unseen: false },
        }
    }
}

fn distinct(labels: impl Iterator<Item = LabelId>) -> Box<[LabelId]> {
    BTreeSet::from_iter(labels).into_iter().collect()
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
        let has_unseen = row_ids.clone().any(|id| id.is_none());
        let target = Target::Labels { labels: distinct(row_ids.flatten()), has_unseen };
        examples.push(Example { features: features.clone(), target });
    }
    Ok(examples)
}
