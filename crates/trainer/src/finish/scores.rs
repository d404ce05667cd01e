//! A model's outputs on validation rows, beside the truth.

use intent_classifier::ranked;
use intent_data::LabelledQueries;
use intent_engine::{Engine, EngineOptions};
use intent_model::{Executor, ExecutorError, Features, Head, Labels, Model};
use intent_text::Tokens;

/// Bounds the logits held at once. More rows than that are sampled evenly.
const MAX_LOGITS: usize = 4 << 20;

/// A score and the truth for each label of each row.
pub struct Scores {
    pub labels: usize,
    pub values: Vec<f32>,
    pub truth: Vec<bool>,
}

/// Leaves out rows that a rule decides, and rows with a label that the model lacks.
pub fn logits(model: &Model, data: &LabelledQueries) -> Result<Scores, ExecutorError> {
    let engine = Engine::new(model, EngineOptions::for_model(model));
    let labels = model.manifest().labels.names.len();
    let mut scores = Scores { labels, values: Vec::new(), truth: Vec::new() };
    let (mut tokens, mut features) = (Tokens::default(), Features::default());
    for row in (0..data.len()).step_by((data.len() * labels).div_ceil(MAX_LOGITS).max(1)) {
        model.encoder().pipeline().tokenize(data.row(row).text, &mut tokens);
        model.encoder().encode(&tokens, &mut features);
        let truth: Option<Vec<_>> =
            data.labels_of(row).map(|name| model.manifest().labels.trained_as(name)).collect();
        let Some(truth) = truth.filter(|_| features.forced().is_empty()) else { continue };
        engine.run(std::slice::from_ref(&features), &mut |output| {
            scores.values.extend(output.logits)
        })?;
        let start = scores.truth.len();
        scores.truth.resize(start + labels, false);
        truth.iter().for_each(|label| scores.truth[start + label.index()] = true);
    }
    Ok(scores)
}

impl Scores {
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
