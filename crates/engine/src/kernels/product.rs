//! The matrix product. One loop serves every precision, since each packs into 32-bit words.

use intent_model::Precision;
use rten_simd::Simd;
use rten_simd::ops::{BitOps, NumOps, ToFloat};

use super::dispatch::{IntegerDot, Kernel};
use super::{Matrix, Operands};
use crate::rows::Rows;

/// Enough separate sums to keep one row's multiply-adds from waiting on each other.
pub const PANEL_VECTORS: usize = 4;

pub struct Product<'a> {
    pub matrix: &'a Matrix,
    pub input: &'a Rows,
    pub operands: &'a mut Operands,
    pub output: &'a mut [f32],
}

trait Arithmetic {
    /// Adds the products of the values packed in each lane.
    fn multiply_add<I: IntegerDot>(isa: I, sum: I::I32, x: I::I32, w: I::I32) -> I::I32;

    #[inline(always)]
    fn to_float<I: IntegerDot>(isa: I, sum: I::I32) -> I::F32 {
        isa.i32().to_float(sum)
    }
}

struct Int8;
struct Int16;
struct F32;

impl Arithmetic for Int8 {
    #[inline(always)]
    fn multiply_add<I: IntegerDot>(isa: I, sum: I::I32, x: I::I32, w: I::I32) -> I::I32 {
        isa.dot_8(sum, x, w)
    }
}

impl Arithmetic for Int16 {
    #[inline(always)]
    fn multiply_add<I: IntegerDot>(isa: I, sum: I::I32, x: I::I32, w: I::I32) -> I::I32 {
        isa.dot_16(sum, x, w)
    }
}

impl Arithmetic for F32 {
    #[inline(always)]
    fn multiply_add<I: IntegerDot>(isa: I, sum: I::I32, x: I::I32, w: I::I32) -> I::I32 {
        isa.f32()
            .mul_add(x.reinterpret_cast(), w.reinterpret_cast(), sum.reinterpret_cast())
            .reinterpret_cast()
    }

    #[inline(always)]
    fn to_float<I: IntegerDot>(_: I, sum: I::I32) -> I::F32 {
        sum.reinterpret_cast()
    }
}

impl Kernel for Product<'_> {
    #[inline(always)]
    fn run<I: IntegerDot>(mut self, isa: I) {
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
    fn multiply<I: IntegerDot, A: Arithmetic>(&mut self, isa: I) {
        let (lanes, rows) = (isa.f32().len(), self.input.len());
        // Only AVX-512 has the registers for the sums of four rows.
        let has_32_registers = lanes == 16;
        for column in (0..self.matrix.stride()).step_by(PANEL_VECTORS * lanes) {
            let mut row = 0;
            while row < rows {
                row += match rows - row {
                    4.. if has_32_registers => self.tile::<I, A, 4>(isa, row, column),
                    2.. => self.tile::<I, A, 2>(isa, row, column),
                    _ => self.tile::<I, A, 1>(isa, row, column),
                };
            }
        }
    }

    /// Computes one panel's outputs for `ROWS` rows, and returns `ROWS`.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "constant bounds keep the sums in registers")]
    fn tile<I: IntegerDot, A: Arithmetic, const ROWS: usize>(
        &mut self,
        isa: I,
        first_row: usize,
        column: usize,
    ) -> usize {
        let (ints, floats, matrix) = (isa.i32(), isa.f32(), self.matrix);
        let (lanes, depth) = (ints.len(), matrix.depth);
        let panel = &matrix.panels[column * depth..][..PANEL_VECTORS * lanes * depth];
        let input = &self.operands.words[first_row * depth..][..ROWS * depth];

        let mut sums = [ints.load_many::<PANEL_VECTORS>(&matrix.offsets[column..]); ROWS];
        for (step, weights) in panel.chunks_exact(PANEL_VECTORS * lanes).enumerate() {
            let weights = ints.load_many::<PANEL_VECTORS>(weights);
            for row in 0..ROWS {
                // SAFETY: `input` has `ROWS * depth` words, and `panel` has `depth` steps.
                let x = ints.splat(unsafe { *input.get_unchecked(row * depth + step) });
                for vector in 0..PANEL_VECTORS {
                    sums[row][vector] = A::multiply_add(isa, sums[row][vector], x, weights[vector]);
                }
            }
        }

        let scales = floats.load_many::<PANEL_VECTORS>(&matrix.scales[column..]);
        let bias = floats.load_many::<PANEL_VECTORS>(&matrix.bias[column..]);
        for row in 0..ROWS {
            let row_scale = floats.splat(self.operands.scales[first_row + row]);
            let output = &mut self.output[(first_row + row) * matrix.stride() + column..]
                [..PANEL_VECTORS * lanes];
            for vector in 0..PANEL_VECTORS {
                let scale = floats.mul(row_scale, scales[vector]);
                let value =
                    floats.mul_add(A::to_float(isa, sums[row][vector]), scale, bias[vector]);
                floats.store(value, &mut output[vector * lanes..]);
            }
        }
        ROWS
    }
}
