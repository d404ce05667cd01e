//! A model's outputs on validation rows, beside the truth.

use intent_classifier::{ranked, to_probabilities};
use intent_data::LabelledQueries;
use intent_model::{Calibration, ExecutorError, Head, LabelId, Labels, Runnable};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::fit::gibberish;

/// Bounds the logits held at once. More rows than that are sampled evenly.
const MAX_LOGITS: usize = 4 << 20;

const RANDOM_STRINGS: usize = 500;

/// A score and the truth for each label of each row.
pub struct Scores {
    pub labels: usize,
    pub values: Vec<f32>,
    pub truth: Vec<bool>,
}

/// Leaves out rows that the model cannot read, that a rule decides, or with a label that it lacks.
pub fn logits(
    runnable: &Runnable,
    labels: &Labels,
    data: &LabelledQueries,
) -> Result<Scores, ExecutorError> {
    let ids = Vec::from_iter(data.label_names().iter().map(|name| labels.trained_as(name)));
    let sample = data.iter().step_by((data.len() * labels.names.len()).div_ceil(MAX_LOGITS).max(1));
    let rows = sample.filter_map(|row| {
        Some((
            row.text,
            row.labels.iter().map(|&label| ids[label as usize]).collect::<Option<_>>()?,
        ))
    });
    Scores::of(runnable, labels, rows)
}

/// Of random strings, which have no label.
pub fn logits_of_gibberish(
    runnable: &Runnable,
    labels: &Labels,
    alphabet: &[char],
) -> Result<Scores, ExecutorError> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let rows = (0..RANDOM_STRINGS).map(|_| (gibberish(alphabet, &mut rng), Vec::new()));
    Scores::of(runnable, labels, rows)
}

impl Scores {
    pub fn new(labels: usize) -> Self {
        Self { labels, values: Vec::new(), truth: Vec::new() }
    }

    fn of(
        Runnable { encoder, executor }: &Runnable,
        labels: &Labels,
        rows: impl Iterator<Item = (impl AsRef<str>, Vec<LabelId>)>,
    ) -> Result<Self, ExecutorError> {
        let (mut scores, mut queries) = (Self::new(labels.names.len()), Vec::new());
        for (text, truth) in rows {
            let features = encoder.features(text.as_ref());
            if let Some(features) = features.filter(|features| features.forced().is_empty()) {
                scores.add_truth(&truth);
                queries.push(features);
            }
        }
        for queries in queries.chunks(executor.batch_size()) {
            executor.run(queries, &mut |output| scores.values.extend(output.logits))?;
        }
        Ok(scores)
    }

    /// Turns logits into probabilities.
    pub fn calibrate(&mut self, head: Head, calibration: &Calibration) {
        self.values
            .chunks_mut(self.labels)
            .for_each(|row| to_probabilities(row, head, calibration));
    }

    fn add_truth(&mut self, labels: &[LabelId]) {
        let start = self.truth.len();
        self.truth.resize(start + self.labels, false);
        labels.iter().for_each(|label| self.truth[start + label.index()] = true);
    }

    pub fn rows(&self) -> impl Iterator<Item = (&[f32], &[bool])> {
        self.values.chunks(self.labels).zip(self.truth.chunks(self.labels))
    }

    /// The rows that are not labelled out of scope.
    pub fn in_scope(&self, labels: &Labels) -> impl Iterator<Item = &[f32]> {
        let out_of_scope = labels.out_of_scope;
        self.rows()
            .filter(move |(_, truth)| out_of_scope.is_none_or(|label| !truth[label.index()]))
            .map(|(row, _)| row)
    }

    /// The top probability of each of those.
    pub fn in_scope_confidences(&self, labels: &Labels) -> Vec<f32> {
        self.in_scope(labels).map(|row| row[ranked(row, 1)[0]]).collect()
    }

    /// The top probability of each row, or 0 where the out-of-scope label wins, as it needs no
    /// threshold to be refused.
    pub fn confidences(&self, labels: &Labels) -> Vec<f32> {
        let out_of_scope = labels.out_of_scope.map(|label| label.index());
        let confidence = |row: &[f32]| match ranked(row, 1)[0] {
            top if Some(top) == out_of_scope => 0.0,
            top => row[top],
        };
        self.values.chunks(self.labels).map(confidence).collect()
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
