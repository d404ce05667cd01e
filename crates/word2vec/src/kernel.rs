//! One step of gradient descent: every word of a context against one group of targets.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdUnaryOp};
use rten_vecmath::Sigmoid;

use crate::table::{LINE, Line};

/// A true word and the usual five negatives. Their values and gradients fill AVX2's registers.
pub const GROUP: usize = 6;

/// The words that a context is scored against.
pub struct Targets {
    /// The first line of every target's row, then the second, and so on.
    pub lines: Vec<[Line; GROUP]>,
    /// 1 for the true word and 0 for a negative.
    pub labels: [f32; GROUP],
    /// Each target's learning rate. At 0 it has no effect.
    pub rates: [f32; GROUP],
}

/// Descends the logistic loss of every pair of a context word and a target, moving both.
///
/// `context` holds where each word's row starts in `inputs`. `errors` is scratch space.
#[inline(always)]
pub fn step<I: Isa>(
    isa: I,
    inputs: &mut [Line],
    context: &[usize],
    targets: &mut Targets,
    errors: &mut Vec<f32>,
) {
    let ops = isa.f32();
    errors.resize((context.len() * GROUP).next_multiple_of(LINE), 0.0);
    for (&start, scores) in context.iter().zip(errors.as_chunks_mut().0) {
        score(isa, &inputs[start..], &targets.lines, scores);
    }
    for scores in errors.chunks_exact_mut(ops.len()) {
        ops.store(Sigmoid::apply(isa, ops.load(scores)), scores);
    }
    let errors = &mut errors.as_chunks_mut::<GROUP>().0[..context.len()];
    for errors in errors.iter_mut() {
        for ((error, label), rate) in errors.iter_mut().zip(targets.labels).zip(targets.rates) {
            *error = (label - *error) * rate;
        }
    }
    for (line, group) in targets.lines.iter_mut().enumerate() {
        descend(isa, &mut inputs[line..], context, group, errors);
    }
}

#[inline(always)]
fn score(isa: impl Isa, input: &[Line], targets: &[[Line; GROUP]], scores: &mut [f32; GROUP]) {
    let ops = isa.f32();
    let mut sums = [ops.zero(); GROUP];
    for (input, group) in input.iter().zip(targets) {
        for lane in (0..LINE).step_by(ops.len()) {
            let input = ops.load(&input.0[lane..]);
            for (sum, target) in sums.iter_mut().zip(group) {
                *sum = ops.mul_add(input, ops.load(&target.0[lane..]), *sum);
            }
        }
    }
    for (score, sum) in scores.iter_mut().zip(sums) {
        *score = ops.sum(sum);
    }
}

/// Moves one line of every row. The targets stay in registers while the context goes by.
#[inline(always)]
fn descend(
    isa: impl Isa,
    inputs: &mut [Line],
    context: &[usize],
    group: &mut [Line; GROUP],
    errors: &[[f32; GROUP]],
) {
    let ops = isa.f32();
    for lane in (0..LINE).step_by(ops.len()) {
        let mut before = [ops.zero(); GROUP];
        for (before, target) in before.iter_mut().zip(&*group) {
            *before = ops.load(&target.0[lane..]);
        }
        let mut after = before;
        for (&start, errors) in context.iter().zip(errors) {
            let values = &mut inputs[start].0[lane..];
            let input = ops.load(values);
            let mut moved = input;
            for target in 0..GROUP {
                let error = ops.splat(errors[target]);
                moved = ops.mul_add(error, before[target], moved);
                after[target] = ops.mul_add(error, input, after[target]);
            }
            ops.store(moved, values);
        }
        for (after, target) in after.into_iter().zip(&mut *group) {
            ops.store(after, &mut target.0[lane..]);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::array;

    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};
    use rten_simd::isa;

    use super::*;

    const ROW_LINES: usize = 3;

    fn values(lines: impl Iterator<Item = Line>) -> Vec<f32> {
        lines.flat_map(|line| line.0).collect()
    }

    /// The rows of the inputs, and then of the targets.
    fn rows(inputs: &[Line], targets: &Targets) -> Vec<Vec<f32>> {
        let inputs = inputs.chunks(ROW_LINES).map(|row| values(row.iter().copied()));
        let target = |target| values(targets.lines.iter().map(|group| group[target]));
        inputs.chain((0..GROUP).map(target)).collect()
    }

    fn follows_the_gradient(isa: impl Isa) {
        let mut random = SmallRng::seed_from_u64(0);
        let mut line = |_| Line(array::from_fn(|_| random.random_range(-0.5..0.5)));
        let mut inputs = Vec::from_iter((0..4 * ROW_LINES).map(&mut line));
        let mut targets = Targets {
            lines: (0..ROW_LINES).map(|_| array::from_fn(&mut line)).collect(),
            labels: [1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            rates: [0.1, 0.1, 0.2, 0.0, 0.1, 0.1],
        };
        let words = [3, 0, 2];
        let before = rows(&inputs, &targets);
        let mut expected = before.clone();
        for (word, target) in words.iter().flat_map(|&word| (0..GROUP).map(move |at| (word, at))) {
            let (input, output) = (&before[word], &before[4 + target]);
            let score: f32 = input.iter().zip(output).map(|(a, b)| a * b).sum();
            let probability = 1.0 / (1.0 + (-score).exp());
            let error = (targets.labels[target] - probability) * targets.rates[target];
            for at in 0..input.len() {
                expected[word][at] += error * output[at];
                expected[4 + target][at] += error * input[at];
            }
        }

        step(isa, &mut inputs, &words.map(|word| word * ROW_LINES), &mut targets, &mut Vec::new());
        for (value, expected) in rows(&inputs, &targets).concat().iter().zip(expected.concat()) {
            assert!((value - expected).abs() < 1e-5, "{value} for {expected}");
        }
    }

    #[test]
    fn a_step_follows_the_gradient_on_every_instruction_set() {
        follows_the_gradient(isa::GenericIsa::new());
        #[cfg(target_arch = "x86_64")]
        {
            isa::Avx2Isa::new().into_iter().for_each(follows_the_gradient);
            isa::Avx512Isa::new().into_iter().for_each(follows_the_gradient);
        }
    }
}
