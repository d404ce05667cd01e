use aligned_vec::AVec;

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
    /// Leaves the values unspecified. Allocates only to grow past its largest size so far.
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
    pub fn iter(&self) -> impl Iterator<Item = &[f32]> {
        (0..self.len).map(|index| self.row(index))
    }

    /// Every row with its padding, end to end.
    #[inline(always)]
    pub fn padded_mut(&mut self) -> &mut [f32] {
        &mut self.values[..self.len * self.stride]
    }
}

/// Each token's projection, read where it lies: in the folded table, or among rows just computed.
#[derive(Clone, Copy)]
pub enum Projected<'a> {
    Computed(&'a Rows),
    Gathered { folded: &'a Rows, computed: &'a Rows, sources: &'a [Source] },
}

#[derive(Clone, Copy)]
pub enum Source {
    Folded(usize),
    Computed(usize),
}

impl<'a> Projected<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::Computed(rows) => rows.len(),
            Self::Gathered { sources, .. } => sources.len(),
        }
    }

    #[inline(always)]
    pub fn row(self, token: usize) -> &'a [f32] {
        match self {
            Self::Computed(rows) => rows.row(token),
            Self::Gathered { folded, computed, sources } => match sources[token] {
                Source::Folded(row) => folded.row(row),
                Source::Computed(row) => computed.row(row),
            },
        }
    }
}
