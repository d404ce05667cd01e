//! A convolution, after each of its taps has been applied to each token.

use intent_model::Layer;
use rten_simd::ops::{BitOps, NumOps};

use super::InstructionSet;
use super::dispatch::Kernel;
use super::dot::IntegerDot;
use crate::rows::{Projected, Rows};

/// The vectors summed at once, in registers.
const BLOCK: usize = 4;

/// A row of `projected` has each tap of each width in turn, padded to whole vectors.
pub struct Convolve<'a> {
    pub widths: &'a [usize],
    pub filters: usize,
    pub projected: Projected<'a>,
    pub output: &'a mut Rows,
}

impl Convolve<'_> {
    pub fn apply(self, isa: InstructionSet) {
        isa.run(self);
    }
}

impl Kernel for Convolve<'_> {
    #[inline(always)]
    fn run<I: IntegerDot>(self, isa: I) {
        let Self { widths, filters, projected, output } = self;
        let (lanes, tokens) = (isa.f32().len(), projected.len());
        let tap_width = filters.next_multiple_of(lanes);
        // Each width's padding spills into the next one's values, which are written afterwards.
        let stride = (widths.len() * filters + tap_width - filters).next_multiple_of(lanes);
        output.reshape(tokens, widths.len() * filters, stride);

        for (token, row) in output.padded_mut().chunks_exact_mut(stride).enumerate() {
            let mut column = 0;
            for (group, &width) in widths.iter().enumerate() {
                let (mut taps, mut count) = ([&[][..]; Layer::MAX_FILTER_WIDTH], 0);
                for offset in Layer::taps(width) {
                    if let Some(source) = token.checked_add_signed(offset).filter(|&at| at < tokens)
                    {
                        taps[count] = &projected.row(source)[column..][..tap_width];
                        count += 1;
                    }
                    column += tap_width;
                }
                let values = &mut row[group * filters..][..tap_width];
                let mut start = 0;
                while start < tap_width {
                    start += match tap_width - start >= BLOCK * lanes {
                        true => sum_and_rectify::<I, BLOCK>(isa, &taps[..count], start, values),
                        false => sum_and_rectify::<I, 1>(isa, &taps[..count], start, values),
                    };
                }
            }
        }
    }
}

/// Fills `VECTORS` vectors of `values` from `start`, and returns their length.
#[inline(always)]
fn sum_and_rectify<I: IntegerDot, const VECTORS: usize>(
    isa: I,
    taps: &[&[f32]],
    start: usize,
    values: &mut [f32],
) -> usize {
    let ops = isa.f32();
    let mut sums = [ops.zero(); VECTORS];
    for tap in taps {
        for (sum, term) in sums.iter_mut().zip(ops.load_many::<VECTORS>(&tap[start..])) {
            *sum = ops.add(*sum, term);
        }
    }
    let values = &mut values[start..][..VECTORS * ops.len()];
    for (sum, vector) in sums.into_iter().zip(values.chunks_exact_mut(ops.len())) {
        ops.store(ops.max(ops.zero(), sum), vector);
    }
    VECTORS * ops.len()
}
