//! Scores an epoch, for early stopping.

use intent_classifier::ranked;
use intent_model::Head;
use intent_torch::to_vec;
use tch::TchError;

use super::batches::sorted_batches;
use super::learner::Learner;
use crate::prepare::Example;

const BATCH_SIZE: usize = 256;

#[derive(Clone, Copy)]
pub struct Score {
    pub loss: f64,
    pub accuracy: f64,
    /// Equal to accuracy under softmax, and steadier than it under sigmoid.
    pub micro_f1: f64,
    pub rows: usize,
}

pub fn score(learner: &Learner<'_>, examples: &[Example]) -> Result<Score, TchError> {
    let (mut loss, mut right_rows, mut hits, mut chosen_or_true) = (0.0, 0, 0, 0);
    for batch in sorted_batches(examples.iter(), |row| row.features.len(), BATCH_SIZE) {
        let (logits, summed_loss) = learner.evaluate(&batch)?;
        loss += summed_loss.f_double_value(&[])?;
        let logits = to_vec(&logits)?;
        for (example, logits) in batch.iter().zip(logits.chunks_exact(logits.len() / batch.len())) {
            let chosen = chosen(learner.head(), example, logits);
            let shared =
                example.labels().iter().filter(|label| chosen.contains(&label.index())).count();
            let both =
                chosen.len() + example.labels().len() + usize::from(example.has_unseen_label());
            right_rows += usize::from(2 * shared == both);
            hits += shared;
            chosen_or_true += both;
        }
    }
    Ok(Score {
        loss: loss / examples.len() as f64,
        accuracy: right_rows as f64 / examples.len() as f64,
        micro_f1: 2.0 * hits as f64 / chosen_or_true.max(1) as f64,
        rows: examples.len(),
    })
}

fn chosen(head: Head, example: &Example, logits: &[f32]) -> Vec<usize> {
    let is_forced = |label| example.features.forced().iter().any(|forced| forced.index() == label);
    match (example.features.forced(), head) {
        ([], Head::Softmax) => ranked(logits, 1),
        ([forced, ..], Head::Softmax) => vec![forced.index()],
        (_, Head::Sigmoid) => {
            (0..logits.len()).filter(|&label| logits[label] >= 0.0 || is_forced(label)).collect()
        }
    }
}
