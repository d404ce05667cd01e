//! A linear map, packed at load for one instruction set and precision.

use aligned_vec::{AVec, avec};
use intent_model::{Linear, Precision};

use super::product::{PANEL_VECTORS, Product};
use super::quantise::{pack_weights, words_for};
use super::{InstructionSet, Operands};
use crate::rows::Rows;

/// What weights are packed for.
#[derive(Clone, Copy)]
pub struct Target {
    pub isa: InstructionSet,
    pub precision: Precision,
}

/// Outputs are grouped in panels of [`PANEL_VECTORS`] vectors. A panel holds its outputs' first
/// words, then their second, and so on, so a product reads memory once, from start to end.
pub struct Matrix {
    pub(super) target: Target,
    inputs: usize,
    outputs: usize,
    /// The words that hold one output's weights.
    pub(super) depth: usize,
    pub(super) panels: AVec<i32>,
    /// These three have a value for each output, padded to whole panels.
    pub(super) bias: Vec<f32>,
    pub(super) scales: Vec<f32>,
    pub(super) offsets: Vec<i32>,
}

impl Matrix {
    /// Each of `columns` is one output's `inputs` weights and its bias. `None` gives zeros.
    pub fn pack(target: Target, inputs: usize, columns: &[Option<(&[f32], f32)>]) -> Self {
        let panel_width = PANEL_VECTORS * target.isa.lanes();
        let stride = columns.len().next_multiple_of(panel_width);
        let depth = words_for(target.precision, inputs);
        let mut matrix = Self {
            target,
            inputs,
            outputs: columns.len(),
            depth,
            panels: avec![0; stride * depth],
            bias: vec![0.0; stride],
            scales: vec![0.0; stride],
            offsets: vec![0; stride],
        };
        let mut words = vec![0; depth];
        for (output, column) in columns.iter().enumerate() {
            let Some((weights, bias)) = *column else { continue };
            let packed = pack_weights(target.precision, &weights[..inputs], &mut words);
            matrix.bias[output] = bias;
            matrix.scales[output] = packed.scale;
            matrix.offsets[output] = packed.offset;
            let panel = &mut matrix.panels[output / panel_width * panel_width * depth..];
            for (step, &word) in panel.chunks_exact_mut(panel_width).zip(&words) {
                step[output % panel_width] = word;
            }
        }
        matrix
    }

    pub fn from_linear(target: Target, linear: &Linear) -> Self {
        Self::pack(target, linear.shape.inputs, &Self::columns(linear))
    }

    /// `linear` as [`Self::pack`] takes it.
    pub fn columns(linear: &Linear) -> Vec<Option<(&[f32], f32)>> {
        linear
            .bias
            .iter()
            .enumerate()
            .map(|(output, &bias)| Some((linear.row(output), bias)))
            .collect()
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// The length of an output row with its padding.
    pub fn stride(&self) -> usize {
        self.bias.len()
    }

    /// The product with a row of zeros.
    pub fn bias(&self) -> &[f32] {
        &self.bias[..self.outputs]
    }

    /// A product is bound by reading the weights, which takes about this long from cache.
    pub fn estimated_nanos(&self) -> u64 {
        const BYTES_A_NANOSECOND: usize = 32;
        (size_of_val(self.panels.as_slice()) / BYTES_A_NANOSECOND) as u64
    }

    pub fn apply(&self, input: &Rows, output: &mut Rows, operands: &mut Operands) {
        assert_eq!(input.width(), self.inputs);
        output.reshape(input.len(), self.outputs, self.stride());
        self.target.isa.run(Product { matrix: self, input, operands, output: output.padded_mut() });
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn product(target: Target, weights: &[Vec<f32>], input: &[Vec<f32>]) -> Rows {
        let columns: Vec<_> = weights.iter().map(|weights| Some((&weights[..], 0.25))).collect();
        let (mut rows, mut output) = (Rows::default(), Rows::default());
        rows.reshape_unpadded(input.len(), input[0].len());
        rows.padded_mut()[..input.len() * input[0].len()].copy_from_slice(&input.concat());
        Matrix::pack(target, input[0].len(), &columns).apply(
            &rows,
            &mut output,
            &mut Operands::default(),
        );
        output
    }

    /// `bound` gives the error allowed, as a share of the inputs' count, for values up to 1.
    fn assert_matches_naive_product(
        weights: &[Vec<f32>],
        input: &[Vec<f32>],
        bound: fn(Precision) -> f32,
    ) {
        for isa in InstructionSet::available() {
            for precision in Precision::ALL {
                let output = product(Target { isa, precision }, weights, input);
                for (x, actual) in input.iter().zip(output.iter()) {
                    for (w, actual) in weights.iter().zip(actual) {
                        let exact = 0.25 + x.iter().zip(w).map(|(x, w)| x * w).sum::<f32>();
                        let allowed = bound(precision) * x.len() as f32;
                        assert!(
                            (actual - exact).abs() <= allowed,
                            "{isa} {precision:?}: {actual} for {exact}"
                        );
                    }
                }
            }
        }
    }

    /// Half a step of the weights, plus half a step of the activations.
    fn rounding_bound(precision: Precision) -> f32 {
        match precision {
            Precision::Int8 => 1.0 / 127.0 + 0.5 / 127.0,
            Precision::Int16 => 1.0 / 700.0,
            Precision::F32 => 1e-6,
        }
    }

    #[test]
    fn products_of_any_shape_match_a_naive_one() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..60 {
            let [rows, inputs, outputs] = [9, 70, 140].map(|most| rng.random_range(1..most));
            let mut matrix = |rows| -> Vec<Vec<f32>> {
                (0..rows)
                    .map(|_| (0..inputs).map(|_| rng.random_range(-1.0..1.0)).collect())
                    .collect()
            };
            assert_matches_naive_product(&matrix(outputs), &matrix(rows), rounding_bound);
        }
    }

    #[test]
    fn extreme_values_neither_saturate_nor_overflow() {
        let rows = [1.0, -1.0, 0.0].map(|value| vec![value; 4096]);
        assert_matches_naive_product(&rows, &rows, rounding_bound);
    }
}
