use std::ops::Range;

use aligned_vec::AVec;

/// The rows that hold one query's tokens.
pub type Span = Range<usize>;

/// A reusable matrix of activations, with a row for each token.
///
/// Each row has `width` values, then padding up to `stride`, so that kernels can write whole
/// vectors. Padding holds leftovers from earlier queries, and must never reach a result.
pub struct Rows {
    values: AVec<f32>,
    len: usize,
    width: usize,
    stride: usize,
}

impl Default for Rows {
    fn default() -> Self {
        Self { values: AVec::new(0), len: 0, width: 0, stride: 1 }
    }
}

impl Rows {
    /// Moves no value. Allocates only to grow past its largest size so far.
    #[inline]
    pub fn reshape(&mut self, len: usize, width: usize, stride: usize) {
        (self.len, self.width, self.stride) = (len, width, stride.max(1));
        if self.values.len() < len * self.stride {
            self.values.resize(len * self.stride, 0.0);
        }
    }

    #[inline]
    pub fn reshape_unpadded(&mut self, len: usize, width: usize) {
        self.reshape(len, width, width);
    }

    /// Keeps the first `len` rows as they are.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn padded_row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.len).map(|index| self.row(index))
    }

    /// Every row with its padding, end to end.
    #[inline(always)]
    pub fn padded_mut(&mut self) -> &mut [f32] {
        &mut self.values[..self.len * self.stride]
    }
}
