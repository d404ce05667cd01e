use rten_simd::ops::{BitOps, NumOps};

use super::InstructionSet;
use super::dispatch::Kernel;
use super::dot::IntegerDot;
use crate::rows::{Rows, Span};

/// The highest value in each column. A plain loop compiles to masked stores, which are slow.
pub struct Maximum<'a> {
    pub rows: &'a Rows,
    pub span: Span,
    pub highest: &'a mut [f32],
}

impl Maximum<'_> {
    pub fn find(self, isa: InstructionSet) {
        isa.run(self);
    }
}

impl Kernel for Maximum<'_> {
    #[inline(always)]
    fn run<I: IntegerDot>(self, isa: I) {
        let ops = isa.f32();
        self.highest.copy_from_slice(self.rows.row(self.span.start));
        for token in self.span.skip(1) {
            let row = self.rows.row(token);
            let (mut highest, mut row) =
                (self.highest.chunks_exact_mut(ops.len()), row.chunks_exact(ops.len()));
            for (highest, values) in highest.by_ref().zip(row.by_ref()) {
                ops.store(ops.max(ops.load(highest), ops.load(values)), highest);
            }
            for (highest, value) in highest.into_remainder().iter_mut().zip(row.remainder()) {
                *highest = highest.max(*value);
            }
        }
    }
}
