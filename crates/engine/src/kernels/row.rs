//! A token's projection, read where it lies and in the form that it is kept in.

use rten_simd::ops::{BitOps, NumOps, ToFloat};

use super::dot::IntegerDot;

#[derive(Clone, Copy)]
pub enum Row<'a> {
    Exact(&'a [f32]),
    /// With the scale that undoes the rounding.
    Rounded(&'a [i16], f32),
}

impl Row<'_> {
    /// The row from `column` on.
    #[inline(always)]
    pub fn skip(self, column: usize) -> Self {
        match self {
            Self::Exact(values) => Self::Exact(&values[column..]),
            Self::Rounded(values, scale) => Self::Rounded(&values[column..], scale),
        }
    }

    /// Adds `N` vectors, from `column` on, to `sums`.
    #[inline(always)]
    pub(super) fn add_to<I: IntegerDot, const N: usize>(
        self,
        isa: I,
        column: usize,
        sums: &mut [I::F32; N],
    ) {
        let (ops, lanes) = (isa.f32(), isa.f32().len());
        match self {
            Self::Exact(values) => {
                for (sum, term) in sums.iter_mut().zip(ops.load_many::<N>(&values[column..])) {
                    *sum = ops.add(*sum, term);
                }
            }
            Self::Rounded(values, scale) => {
                let values = &values[column..][..N * lanes];
                for (vector, sum) in sums.iter_mut().enumerate() {
                    let term = isa.i32().to_float(isa.load_i16(&values[vector * lanes..]));
                    *sum = ops.mul_add(term, ops.splat(scale), *sum);
                }
            }
        }
    }

    /// For use inside [`InstructionSet::vectorise`](super::InstructionSet::vectorise).
    #[inline(always)]
    pub fn copy_to(self, row: &mut [f32]) {
        match self {
            Self::Exact(values) => row.copy_from_slice(values),
            Self::Rounded(values, scale) => {
                for (value, &rounded) in row.iter_mut().zip(values) {
                    *value = scale * f32::from(rounded);
                }
            }
        }
    }

    #[inline(always)]
    pub fn prefetch(self) {
        match self {
            Self::Exact(values) => super::prefetch(values),
            Self::Rounded(values, _) => super::prefetch(values),
        }
    }
}
