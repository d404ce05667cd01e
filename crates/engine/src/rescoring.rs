//! Makes an int8 head as exact as its answers need.
//!
//! A head's rounding goes straight into the logits, but it moves a probability only in proportion
//! to that probability. So the few labels near the top are scored again, in f32.

use intent_model::{Head, Linear, Model, Part, Precision};

use crate::kernels::dot;

/// A smaller head is read in less time than it takes to look for the labels.
const MIN_WEIGHTS: usize = 16 << 10;

/// How far below the highest logit a label is scored again, at a temperature of 1: the widest of
/// these that takes in few enough. With more than that in the narrowest, none is probable.
const MARGINS: [f32; 3] = [4.0, 2.0, 1.0];
const MOST_LABELS: u32 = 12;

pub struct Rescorer {
    head: Linear,
    margins: [f32; MARGINS.len()],
}

impl Rescorer {
    /// `None` unless the model's head is one large int8 product, and a softmax.
    pub fn new(model: &Model, precision: Precision) -> Option<Self> {
        let (manifest, weights) = (model.manifest(), model.weights());
        let head = &weights.parts[&Part::Head(0)];
        let applies = precision == Precision::Int8
            && manifest.labels.head == Head::Softmax
            && manifest.network.hidden.is_empty()
            && weights.bag.rows() == 0
            && head.weight.len() >= MIN_WEIGHTS;
        applies.then(|| Self {
            head: head.clone(),
            margins: MARGINS.map(|margin| margin * manifest.calibration.temperature),
        })
    }

    /// For use inside [`InstructionSet::vectorise`](crate::InstructionSet::vectorise).
    #[inline(always)]
    pub fn rescore(&self, query_vector: &[f32], logits: &mut [f32]) {
        // Compared as integers, which vectorises.
        let order = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
        let highest = logits
            .iter()
            .fold(i32::MIN, |highest, logit| highest.max(order(logit.to_bits().cast_signed())));
        let highest = f32::from_bits(order(highest).cast_unsigned());
        for margin in self.margins {
            let floor = highest - margin;
            if logits.iter().map(|&logit| u32::from(logit >= floor)).sum::<u32>() > MOST_LABELS {
                continue;
            }
            for (label, logit) in logits.iter_mut().enumerate() {
                if *logit >= floor {
                    *logit = self.head.bias[label] + dot(self.head.row(label), query_vector);
                }
            }
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use intent_model::Shape;

    use super::*;

    /// Every label's exact logit is 100.
    fn rescored(mut logits: Vec<f32>) -> Vec<f32> {
        let shape = Shape { outputs: logits.len(), inputs: 1 };
        let head =
            Linear { shape, weight: vec![33.0; logits.len()], bias: vec![1.0; logits.len()] };
        Rescorer { head, margins: MARGINS }.rescore(&[3.0], &mut logits);
        logits
    }

    #[test]
    fn only_labels_near_the_top_are_scored_again() {
        assert_eq!(rescored(vec![-9.0, -2.0, -5.5, -6.5]), [-9.0, 100.0, 100.0, -6.5]);
        let crowded = [vec![3.0, 2.5], vec![0.0; 20]].concat();
        assert_eq!(rescored(crowded)[..3], [100.0, 100.0, 0.0]);
        assert_eq!(rescored(vec![1.0; 20]), [1.0; 20]);
    }
}
