//! Scores an epoch, for early stopping.

use intent_classifier::ranked;
use intent_model::Head;
use intent_torch::to_vec;
use serde::{Deserialize, Serialize};

use super::ahead::build_ahead;
use super::batches::sorted_batches;
use super::epoch::Query;
use super::learner::Learner;
use super::packing::Packer;
use crate::TrainError;
use crate::prepare::Example;

const MIN_BATCH_SIZE: usize = 256;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Score {
    pub loss: f64,
    pub accuracy: f64,
    /// Equal to accuracy under softmax, and steadier than it under sigmoid.
    pub micro_f1: f64,
    pub rows: usize,
}

pub struct Scorer<'a> {
    packer: &'a Packer<'a>,
    head: Head,
    batch_size: usize,
}

impl<'a> Scorer<'a> {
    pub fn new(packer: &'a Packer<'a>, head: Head, training_batch_size: usize) -> Self {
        Self { packer, head, batch_size: training_batch_size.max(MIN_BATCH_SIZE) }
    }

    pub fn score<'e>(
        &self,
        learner: &Learner<'_>,
        examples: impl Iterator<Item = Example<'e>>,
    ) -> Result<Score, TrainError> {
        let batches = sorted_batches(examples.map(Query::of), |query| query.len(), self.batch_size);
        let (mut loss, mut right_rows, mut hits, mut chosen_or_true) = (0.0, 0, 0, 0);
        let pack = |index: usize| self.packer.for_scoring(&batches[index]);
        build_ahead(0..batches.len(), pack, |index, inputs| {
            let (logits, summed_loss) = learner.evaluate(inputs)?;
            loss += summed_loss.f_double_value(&[])?;
            let (batch, logits) = (&batches[index], to_vec(&logits)?);
            let examples = batch.iter().map(|query| query.first);
            for (example, logits) in examples.zip(logits.chunks_exact(logits.len() / batch.len())) {
                let chosen = chosen(self.head, example, logits);
                let shared =
                    example.labels().filter(|label| chosen.contains(&label.index())).count();
                let both = chosen.len()
                    + example.labels().count()
                    + usize::from(example.has_unseen_label());
                right_rows += usize::from(2 * shared == both);
                hits += shared;
                chosen_or_true += both;
            }
            Ok(())
        })?;
        let rows = batches.iter().map(Vec::len).sum();
        Ok(Score {
            loss: loss / rows as f64,
            accuracy: right_rows as f64 / rows as f64,
            micro_f1: 2.0 * hits as f64 / chosen_or_true.max(1) as f64,
            rows,
        })
    }
}

fn chosen(head: Head, example: Example<'_>, logits: &[f32]) -> Vec<usize> {
    let is_forced = |label| example.forced().iter().any(|forced| forced.index() == label);
    match (example.forced(), head) {
        ([], Head::Softmax) => ranked(logits, 1),
        ([forced, ..], Head::Softmax) => vec![forced.index()],
        (_, Head::Sigmoid) => {
            (0..logits.len()).filter(|&label| logits[label] >= 0.0 || is_forced(label)).collect()
        }
    }
}
