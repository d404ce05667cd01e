//! The table of what the first layer makes of each frequent word.

use aligned_vec::AVec;
use intent_model::Precision;

use crate::kernels::{InstructionSet, Row, round_to_int16};

/// Reading rows from memory is most of a CNN's work, so they are held in half the bytes unless
/// the precision forbids it.
pub struct Folded {
    width: usize,
    len: usize,
    values: Values,
}

enum Values {
    Exact(AVec<f32>),
    /// With a scale for each row.
    Rounded(AVec<i16>, Vec<f32>),
}

impl Folded {
    /// How many rows of `width` values fit in `bytes`.
    pub fn rows_within(bytes: usize, precision: Precision, width: usize) -> usize {
        let value = if precision == Precision::F32 { size_of::<f32>() } else { size_of::<i16>() };
        bytes / (width * value)
    }

    /// Rows of zeros.
    pub fn new(precision: Precision, len: usize, width: usize) -> Self {
        let values = match precision {
            Precision::F32 => Values::Exact(aligned_vec::avec![0.0; len * width]),
            _ => Values::Rounded(aligned_vec::avec![0; len * width], vec![0.0; len]),
        };
        Self { width, len, values }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn set(&mut self, isa: InstructionSet, word: usize, row: &[f32]) {
        let at = word * self.width..(word + 1) * self.width;
        match &mut self.values {
            Values::Exact(values) => values[at].copy_from_slice(row),
            Values::Rounded(values, scales) => isa.vectorise(
                #[inline(always)]
                || scales[word] = round_to_int16(row, f32::from(i16::MAX), &mut values[at]),
            ),
        }
    }

    #[inline(always)]
    pub fn row(&self, word: usize) -> Row<'_> {
        let at = word * self.width..(word + 1) * self.width;
        match &self.values {
            Values::Exact(values) => Row::Exact(&values[at]),
            Values::Rounded(values, scales) => Row::Rounded(&values[at], scales[word]),
        }
    }
}
