use intent_model::Head;
use tch::{Reduction, TchError, Tensor};

use crate::prepare::Example;
use crate::{Loss, Settings};

/// The loss summed over `examples`, whose logits are the rows of `logits`.
pub fn summed(
    logits: &Tensor,
    examples: &[&Example],
    head: Head,
    settings: &Settings,
) -> Result<Tensor, TchError> {
    let targets = targets(logits, examples)?;
    match (settings.loss, head) {
        (Loss::CrossEntropy, Head::Softmax) => {
            const NO_IGNORED_LABEL: i64 = -100;
            logits.f_cross_entropy_loss::<Tensor>(
                &targets,
                None,
                Reduction::Sum,
                NO_IGNORED_LABEL,
                settings.label_smoothing,
            )
        }
        (Loss::CrossEntropy, Head::Sigmoid) => logits.f_binary_cross_entropy_with_logits::<Tensor>(
            &targets,
            None,
            None,
            Reduction::Sum,
        ),
        (Loss::Hinge, _) => {
            let wrong_sides = targets.f_mul_scalar(-2)?.f_add_scalar(1)?;
            logits.f_mul(&wrong_sides)?.f_add_scalar(1)?.f_relu()?.f_square()?.f_sum(None)
        }
    }
}

/// 1 for each label of each example, and 0 elsewhere.
fn targets(logits: &Tensor, examples: &[&Example]) -> Result<Tensor, TchError> {
    let labels = logits.size2()?.1 as usize;
    let mut targets = vec![0.0f32; examples.len() * labels];
    for (row, example) in targets.chunks_exact_mut(labels).zip(examples) {
        example.labels.iter().for_each(|label| row[label.index()] = 1.0);
    }
    Tensor::f_from_slice(&targets)?.f_to(logits.device())?.f_view_as(logits)
}
