//! A convolution, after each of its taps has been applied to each token.

use intent_model::Layer;
use rten_simd::ops::{BitOps, NumOps};

use super::dispatch::Kernel;
use super::dot::IntegerDot;
use super::{InstructionSet, Row};
use crate::projected::Projected;
use crate::rows::{Rows, Span};

/// The vectors summed at once, in registers.
const BLOCK: usize = 8;

/// A row of `projected` has each tap of each width in turn, padded to whole vectors.
pub struct Convolve<'a> {
    pub widths: &'a [usize],
    pub filters: usize,
    /// Whether `output` has a row of maxima for each query, and not a row for each token.
    pub pools: bool,
    pub projected: Projected<'a>,
    pub spans: &'a [Span],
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
        let Self { widths, filters, pools, projected, spans, output } = self;
        let lanes = isa.f32().len();
        let tap_width = filters.next_multiple_of(lanes);
        // Each width's padding, which is zeros, spills over the next one's values and leaves them be.
        let stride = (widths.len() * filters + tap_width - filters).next_multiple_of(lanes);
        let rows = if pools { spans.len() } else { projected.len() };
        output.reshape(rows, widths.len() * filters, stride);
        output.padded_mut().fill(0.0);

        let mut taps = [Row::Exact(&[]); Layer::MAX_FILTER_WIDTH];
        for (query, span) in spans.iter().enumerate() {
            let mut first_column = 0;
            for (group, &width) in widths.iter().enumerate() {
                for token in span.clone() {
                    let mut count = 0;
                    for (tap, offset) in Layer::taps(width).enumerate() {
                        let source = token.wrapping_add_signed(offset);
                        if span.contains(&source) {
                            taps[count] =
                                projected.row(source).skip(first_column + tap * tap_width);
                            count += 1;
                        }
                    }
                    let row = output.padded_row_mut(if pools { query } else { token });
                    let (taps, values) = (&taps[..count], &mut row[group * filters..][..tap_width]);
                    let mut start = 0;
                    while start < tap_width {
                        start += match (tap_width - start) / lanes {
                            BLOCK.. => raise_to_sum::<I, BLOCK>(isa, taps, start, values),
                            4.. => raise_to_sum::<I, 4>(isa, taps, start, values),
                            _ => raise_to_sum::<I, 1>(isa, taps, start, values),
                        };
                    }
                }
                first_column += width * tap_width;
            }
        }
    }
}

/// Raises `VECTORS` vectors of `values`, from `start`, to the sum of the taps where that is higher,
/// and returns their length. From zeros that is ReLU, and repeated it is max pooling.
#[inline(always)]
fn raise_to_sum<I: IntegerDot, const VECTORS: usize>(
    isa: I,
    taps: &[Row<'_>],
    start: usize,
    values: &mut [f32],
) -> usize {
    let ops = isa.f32();
    let mut sums = [ops.zero(); VECTORS];
    for tap in taps {
        tap.add_to(isa, start, &mut sums);
    }
    let values = &mut values[start..][..VECTORS * ops.len()];
    for (sum, vector) in sums.into_iter().zip(values.chunks_exact_mut(ops.len())) {
        ops.store(ops.max(ops.load(vector), sum), vector);
    }
    VECTORS * ops.len()
}
