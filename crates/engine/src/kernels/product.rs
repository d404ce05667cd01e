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
use super::{Matrix, Operands};
use crate::rows::Rows;

const HALF_PANEL: usize = PANEL_VECTORS / 2;

pub struct Product<'a> {
    pub matrix: &'a Matrix,
    pub input: &'a Rows,
    pub operands: &'a mut Operands,
    pub output: &'a mut Rows,
}

impl Kernel for Product<'_> {
    #[inline(always)]
    fn run<I: IntegerDot>(self, isa: I) {
        let precision = self.matrix.target.precision;
        self.operands.pack(precision, I::ZERO_POINT, self.input);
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
        let vectors = self.matrix.outputs().div_ceil(isa.f32().len());
        let (panels, pairs) =
            (vectors.div_ceil(PANEL_VECTORS), vectors.div_ceil(2 * PANEL_VECTORS));
        for turn in 0..pairs {
            let first = 2 * if self.operands.from_the_end { pairs - 1 - turn } else { turn };
            // One row has too few sums in a panel to keep the multipliers busy.
            if self.input.len() == 1 && (first + 1) * PANEL_VECTORS + HALF_PANEL < vectors {
                self.tile::<I, A, 1, 2, PANEL_VECTORS>(isa, first, 0);
                continue;
            }
            for panel in first..panels.min(first + 2) {
                // Half of the last panel may be padding.
                match panel * PANEL_VECTORS + HALF_PANEL < vectors {
                    true => self.panel::<I, A, PANEL_VECTORS>(isa, panel),
                    false => self.panel::<I, A, HALF_PANEL>(isa, panel),
                }
            }
        }
    }

    #[inline(always)]
    fn panel<I: IntegerDot, A: Arithmetic, const VECTORS: usize>(&mut self, isa: I, panel: usize) {
        // Only AVX-512 has the registers for the sums of more than two rows.
        let has_32_registers = isa.f32().len() == 16;
        let (mut row, rows) = (0, self.input.len());
        while row < rows {
            row += match rows - row {
                6 | 9.. if has_32_registers => self.tile::<I, A, 6, 1, VECTORS>(isa, panel, row),
                3 | 5 if has_32_registers => self.tile::<I, A, 3, 1, VECTORS>(isa, panel, row),
                4.. if has_32_registers => self.tile::<I, A, 4, 1, VECTORS>(isa, panel, row),
                2.. => self.tile::<I, A, 2, 1, VECTORS>(isa, panel, row),
                _ => self.tile::<I, A, 1, 1, VECTORS>(isa, panel, row),
            };
        }
    }

    /// Computes the first `VECTORS` vectors of `PANELS` panels for `ROWS` rows, and returns `ROWS`.
    #[inline(always)]
    fn tile<I, A, const ROWS: usize, const PANELS: usize, const VECTORS: usize>(
        &mut self,
        isa: I,
        first_panel: usize,
        first_row: usize,
    ) -> usize
    where
        I: IntegerDot,
        A: Arithmetic,
    {
        let (ints, floats, depth) = (isa.i32(), isa.f32(), self.matrix.depth);
        let line = PANEL_VECTORS * ints.len();
        let panel_words = (PANEL_HEADER + depth) * line;
        let panels: [_; PANELS] = array::from_fn(|panel| {
            &self.matrix.panels[(first_panel + panel) * panel_words..][..panel_words]
        });
        let input: [_; ROWS] =
            array::from_fn(|row| &self.operands.words[(first_row + row) * depth..][..depth]);

        let mut sums = [[[ints.zero(); VECTORS]; ROWS]; PANELS];
        for panel in 0..PANELS {
            sums[panel] = [ints.load_many(&panels[panel][OFFSETS * line..]); ROWS];
        }
        let mut lines = panels.map(|panel| panel[PANEL_HEADER * line..].chunks_exact(line));
        for step in 0..depth {
            for panel in 0..PANELS {
                let w = ints.load_many::<VECTORS>(lines[panel].next().unwrap_or_default());
                for row in 0..ROWS {
                    let (sums, x) = (&mut sums[panel][row], ints.splat(input[row][step]));
                    for vector in 0..VECTORS {
                        sums[vector] = A::multiply_add(isa, sums[vector], x, w[vector]);
                    }
                }
            }
        }

        for panel in 0..PANELS {
            let scales = ints.load_many::<VECTORS>(&panels[panel][SCALES * line..]);
            let biases = ints.load_many::<VECTORS>(&panels[panel][BIASES * line..]);
            for row in 0..ROWS {
                let row_scale = floats.splat(self.operands.scales[first_row + row]);
                let output = &mut self.output.padded_row_mut(first_row + row)
                    [(first_panel + panel) * line..][..line];
                for vector in 0..VECTORS {
                    let sum = A::to_float(isa, sums[panel][row][vector]);
                    let scale = floats.mul(row_scale, scales[vector].reinterpret_cast());
                    let value = floats.mul_add(sum, scale, biases[vector].reinterpret_cast());
                    floats.store(value, &mut output[vector * floats.len()..]);
                }
            }
        }
        ROWS
    }
}
