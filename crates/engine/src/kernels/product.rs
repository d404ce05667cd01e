//! The matrix product. One loop serves every precision, since each packs into 32-bit words.
#![expect(clippy::needless_range_loop, reason = "constant bounds keep the sums in registers")]

use std::array;

use intent_model::Precision;
use rten_simd::Simd;
use rten_simd::ops::{BitOps, NumOps};

use super::arithmetic::{Arithmetic, F32, Int8, Int16};
use super::dispatch::Kernel;
use super::dot::IntegerDot;
use super::matrix::{BIASES, OFFSETS, PANEL_HEADER, PANEL_VECTORS, SCALES};
use super::quantise::NARROW_STEPS;
use super::{Matrix, Operands};
use crate::rows::Rows;

pub struct Product<'a> {
    pub matrix: &'a Matrix,
    pub input: &'a Rows,
    pub operands: &'a mut Operands,
    pub output: &'a mut [f32],
}

impl Kernel for Product<'_> {
    #[inline(always)]
    fn run<I: IntegerDot>(self, isa: I) {
        let precision = self.matrix.target.precision;
        self.operands.pack(precision, self.input);
        match precision {
            Precision::Int8 => self.multiply::<I, Int8>(isa),
            Precision::Int16 => self.multiply::<I, Int16>(isa),
            Precision::F32 => self.multiply::<I, F32>(isa),
        }
    }
}

impl Product<'_> {
    /// Takes every row through a panel while it is in cache.
    #[inline(always)]
    fn multiply<I: IntegerDot, A: Arithmetic>(mut self, isa: I) {
        let (lanes, rows) = (isa.f32().len(), self.input.len());
        let panels = self.matrix.stride() / (PANEL_VECTORS * lanes);
        // Only AVX-512 has the registers for the sums of four rows.
        let has_32_registers = lanes == 16;
        for turn in 0..panels {
            let panel = if self.operands.from_the_end { panels - 1 - turn } else { turn };
            let mut row = 0;
            while row < rows {
                row += match rows - row {
                    4.. if has_32_registers => self.tile::<I, A, 4>(isa, panels, panel, row),
                    2.. => self.tile::<I, A, 2>(isa, panels, panel, row),
                    _ => self.tile::<I, A, 1>(isa, panels, panel, row),
                };
            }
        }
    }

    /// Computes one panel's outputs for `ROWS` rows, and returns `ROWS`.
    #[inline(always)]
    fn tile<I: IntegerDot, A: Arithmetic, const ROWS: usize>(
        &mut self,
        isa: I,
        panels: usize,
        panel: usize,
        first_row: usize,
    ) -> usize {
        let (ints, floats, depth) = (isa.i32(), isa.f32(), self.matrix.depth);
        let line = PANEL_VECTORS * ints.len();
        let panel_words = (PANEL_HEADER + depth) * line;
        let (header, weights) =
            self.matrix.panels[panel * panel_words..][..panel_words].split_at(PANEL_HEADER * line);
        let input: [_; ROWS] =
            array::from_fn(|row| &self.operands.words[(first_row + row) * depth..][..depth]);

        let mut sums = [ints.load_many::<PANEL_VECTORS>(&header[OFFSETS * line..]); ROWS];
        let mut step = 0;
        for lines in weights.chunks_exact(NARROW_STEPS * line) {
            accumulate::<I, A, ROWS, NARROW_STEPS>(isa, &mut sums, input, step, lines);
            step += NARROW_STEPS;
        }
        for step in step..depth {
            accumulate::<I, A, ROWS, 1>(
                isa,
                &mut sums,
                input,
                step,
                &weights[step * line..][..line],
            );
        }

        let scales = ints.load_many::<PANEL_VECTORS>(&header[SCALES * line..]);
        let biases = ints.load_many::<PANEL_VECTORS>(&header[BIASES * line..]);
        for row in 0..ROWS {
            let row_scale = floats.splat(self.operands.scales[first_row + row]);
            let output = &mut self.output[((first_row + row) * panels + panel) * line..][..line];
            for vector in 0..PANEL_VECTORS {
                let (sum, bias) =
                    (A::to_float(isa, sums[row][vector]), biases[vector].reinterpret_cast());
                let scale = floats.mul(row_scale, scales[vector].reinterpret_cast());
                floats
                    .store(floats.mul_add(sum, scale, bias), &mut output[vector * floats.len()..]);
            }
        }
        ROWS
    }
}

/// Adds the products of `STEPS` lines of weights with each row's words from `first` on.
#[inline(always)]
fn accumulate<I: IntegerDot, A: Arithmetic, const ROWS: usize, const STEPS: usize>(
    isa: I,
    sums: &mut [[I::I32; PANEL_VECTORS]; ROWS],
    input: [&[i32]; ROWS],
    first: usize,
    lines: &[i32],
) {
    let ops = isa.i32();
    let (mut x, mut w) = ([ops.zero(); STEPS], [ops.zero(); STEPS]);
    for row in 0..ROWS {
        let words = &input[row][first..][..STEPS];
        for step in 0..STEPS {
            x[step] = ops.splat(words[step]);
        }
        for vector in 0..PANEL_VECTORS {
            for step in 0..STEPS {
                w[step] = ops.load(&lines[(step * PANEL_VECTORS + vector) * ops.len()..]);
            }
            sums[row][vector] = A::multiply_add(isa, sums[row][vector], x, w);
        }
    }
}
