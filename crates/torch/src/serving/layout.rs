//! Where each token of a batch lies. Tokens are packed as cuDNN wants them: every query's first,
//! then every second, and so on. No layer computes on padding.

use std::ops::Range;

pub struct Layout {
    /// Of each query, longest first.
    pub lengths: Vec<usize>,
    /// Where each step's tokens begin, and then their total.
    starts: Vec<usize>,
}

impl Layout {
    /// `lengths` must be positive, and must not rise.
    pub fn new(lengths: Vec<usize>) -> Self {
        let mut starts = vec![0];
        for step in 0..lengths[0] {
            starts.push(starts[step] + lengths.partition_point(|&length| length > step));
        }
        Self { lengths, starts }
    }

    pub fn longest(&self) -> usize {
        self.lengths[0]
    }

    pub fn tokens(&self) -> usize {
        self.starts[self.longest()]
    }

    pub fn row(&self, query: usize, step: usize) -> usize {
        self.starts[step] + query
    }

    /// How many queries have a token at each step.
    pub fn step_sizes(&self) -> impl Iterator<Item = usize> {
        self.starts.windows(2).map(|pair| pair[1] - pair[0])
    }

    /// The query and step of each row.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        let steps = self.step_sizes().enumerate();
        steps.flat_map(|(step, queries)| (0..queries).map(move |query| (query, step)))
    }

    /// For each row, the rows at `taps` from it. Beyond its query, that is the row after the last.
    pub fn windows(&self, taps: Range<isize>) -> impl Iterator<Item = usize> {
        self.places().flat_map(move |(query, step)| {
            taps.clone().map(move |tap| {
                let near = step.checked_add_signed(tap).filter(|&near| near < self.lengths[query]);
                near.map_or(self.tokens(), |near| self.row(query, near))
            })
        })
    }

    /// Each query's rows in turn.
    pub fn by_query(&self) -> impl Iterator<Item = usize> {
        let queries = self.lengths.iter().enumerate();
        queries.flat_map(move |(query, &length)| (0..length).map(move |step| self.row(query, step)))
    }

    /// As [`Self::by_query`], each query filled to the longest by repeating its last row.
    pub fn padded(&self) -> impl Iterator<Item = usize> {
        self.lengths.iter().enumerate().flat_map(move |(query, &length)| {
            (0..self.longest()).map(move |step| self.row(query, step.min(length - 1)))
        })
    }
}

/// `width` values for each query: `real(length)` at its tokens, then `padding`.
pub fn mask(
    lengths: &[usize],
    width: usize,
    real: impl Fn(usize) -> f32 + Copy,
    padding: f32,
) -> impl Iterator<Item = f32> {
    lengths.iter().flat_map(move |&length| {
        (0..width).map(move |step| if step < length { real(length) } else { padding })
    })
}
