//! A linear map, packed at load for one instruction set and precision.

use aligned_vec::{AVec, avec};
use bytemuck::cast;
use intent_model::{Linear, Precision};

use super::product::Product;
use super::quantise::{offset, pack_row, words_for};
use super::{InstructionSet, Operands};
use crate::rows::Rows;

/// What weights are packed for.
#[derive(Clone, Copy)]
pub struct Target {
    pub isa: InstructionSet,
    pub precision: Precision,
}

pub(super) const PANEL_VECTORS: usize = 4;

/// The lines of a panel before its weights.
pub(super) const OFFSETS: usize = 0;
pub(super) const SCALES: usize = 1;
pub(super) const BIASES: usize = 2;
pub(super) const PANEL_HEADER: usize = 3;

/// Outputs are grouped in panels of [`PANEL_VECTORS`] vectors. A panel is a series of lines, each
/// with a word for every one of its outputs: the header, their first words of weights, their
/// second, and so on. So a product reads memory once, in order.
pub struct Matrix {
    pub(super) target: Target,
    inputs: usize,
    /// The words that hold one output's weights.
    pub(super) depth: usize,
    pub(super) panels: AVec<i32>,
    bias: Vec<f32>,
}

impl Matrix {
    /// Each of `columns` is one output's `inputs` weights and its bias. `None` gives zeros.
    pub fn pack(target: Target, inputs: usize, columns: &[Option<(&[f32], f32)>]) -> Self {
        let Target { isa, precision } = target;
        let panel_width = PANEL_VECTORS * isa.lanes();
        let depth = words_for(precision, inputs);
        let panel_words = (PANEL_HEADER + depth) * panel_width;
        let mut panels = avec![0; columns.len().div_ceil(panel_width) * panel_words];

        let mut words = vec![0; PANEL_HEADER + depth];
        for (output, column) in columns.iter().enumerate() {
            let Some((weights, bias)) = *column else { continue };
            let scale = pack_row(precision, 0, &weights[..inputs], &mut words[PANEL_HEADER..]);
            words[OFFSETS] = offset(precision, isa.zero_point(), &words[PANEL_HEADER..]);
            (words[SCALES], words[BIASES]) = (cast(scale), cast(bias));
            let panel = &mut panels[output / panel_width * panel_words..];
            for (line, &word) in panel.chunks_exact_mut(panel_width).zip(&words) {
                line[output % panel_width] = word;
            }
        }
        let bias = columns.iter().map(|column| column.map_or(0.0, |(_, bias)| bias)).collect();
        Self { target, inputs, depth, panels, bias }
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
        self.bias.len()
    }

    /// The length of an output row with its padding.
    pub fn stride(&self) -> usize {
        self.outputs().next_multiple_of(PANEL_VECTORS * self.target.isa.lanes())
    }

    /// The product with a row of zeros.
    pub fn bias(&self) -> &[f32] {
        &self.bias
    }

    /// A product is bound by reading the weights, which takes about this long from cache.
    pub fn estimated_nanos(&self) -> u64 {
        const BYTES_A_NANOSECOND: usize = 32;
        (size_of_val(self.panels.as_slice()) / BYTES_A_NANOSECOND) as u64
    }

    pub fn apply(&self, input: &Rows, output: &mut Rows, operands: &mut Operands) {
        assert_eq!(input.width(), self.inputs);
        output.reshape(input.len(), self.outputs(), self.stride());
        self.target.isa.run(Product { matrix: self, input, operands, output });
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
            Precision::Int8 => 1.0 / 127.0,
            Precision::Int16 => 1.0 / 700.0,
            Precision::F32 => 1e-6,
        }
    }

    #[test]
    fn products_of_any_shape_match_a_naive_one() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..60 {
            let [rows, inputs, outputs] = [14, 70, 300].map(|most| rng.random_range(1..most));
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
