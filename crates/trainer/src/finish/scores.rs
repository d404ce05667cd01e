//! A model's outputs on validation rows, beside the truth.

use intent_classifier::ranked;
use intent_data::LabelledQueries;
use intent_model::{ExecutorError, Head, LabelId, Labels, Runnable};

/// Bounds the logits held at once. More rows than that are sampled evenly.
const MAX_LOGITS: usize = 4 << 20;

/// A score and the truth for each label of each row.
pub struct Scores {
    pub labels: usize,
    pub values: Vec<f32>,
    pub truth: Vec<bool>,
}

/// Leaves out rows that the model cannot read, that a rule decides, or with a label that it lacks.
pub fn logits(
    Runnable { encoder, executor }: &Runnable,
    labels: &Labels,
    data: &LabelledQueries,
) -> Result<Scores, ExecutorError> {
    let ids = Vec::from_iter(data.label_names().iter().map(|name| labels.trained_as(name)));
    let mut scores = Scores::new(labels.names.len());
    let mut queries = Vec::new();
    for row in data.iter().step_by((data.len() * scores.labels).div_ceil(MAX_LOGITS).max(1)) {
        let features = encoder.features(row.text).filter(|features| features.forced().is_empty());
        let truth: Option<Vec<LabelId>> =
            row.labels.iter().map(|&label| ids[label as usize]).collect();
        if let Some((features, truth)) = features.zip(truth) {
            scores.add_truth(&truth);
            queries.push(features);
        }
    }
    for queries in queries.chunks(executor.batch_size()) {
        executor.run(queries, &mut |output| scores.values.extend(output.logits))?;
    }
    Ok(scores)
}

impl Scores {
    pub fn new(labels: usize) -> Self {
        Self { labels, values: Vec::new(), truth: Vec::new() }
    }

    fn add_truth(&mut self, labels: &[LabelId]) {
        let start = self.truth.len();
        self.truth.resize(start + self.labels, false);
        labels.iter().for_each(|label| self.truth[start + label.index()] = true);
    }

    pub fn rows(&self) -> impl Iterator<Item = (&[f32], &[bool])> {
        self.values.chunks(self.labels).zip(self.truth.chunks(self.labels))
    }

    /// The top probability of each row that is not labelled out of scope.
    pub fn in_scope_confidences(&self, labels: &Labels) -> Vec<f32> {
        let in_scope = self
            .rows()
            .filter(|(_, truth)| labels.out_of_scope.is_none_or(|label| !truth[label.index()]));
        in_scope.map(|(row, _)| row[ranked(row, 1)[0]]).collect()
    }

    /// Every answer that some threshold would give, with whether it is right.
    pub fn answers(&self, labels: &Labels) -> Vec<(f32, bool)> {
        let out_of_scope = labels.out_of_scope.map(|label| label.index());
        let candidates = if labels.head == Head::Softmax { 1 } else { self.labels };
        let answers = self.rows().flat_map(|(row, truth)| {
            let in_scope = ranked(row, candidates)
                .into_iter()
                .filter(move |&label| Some(label) != out_of_scope);
            in_scope.map(|label| (row[label], truth[label]))
        });
        answers.collect()
    }
}
