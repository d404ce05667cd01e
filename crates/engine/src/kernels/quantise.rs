//! Packs weights and activations into 32-bit words: one f32, two i16 or four 8-bit values.
//! Every row has a scale of its own, so no token's rounding depends on another's.

use bytemuck::{cast_slice, cast_slice_mut};
use intent_model::Precision;

use crate::rows::Rows;

/// A value from -2²² to 2²² plus this is rounded, and stands in the low bits as an integer.
const ROUNDER: f32 = (3 << 22) as f32;

/// The words in a row of `inputs` values.
pub fn words_for(precision: Precision, inputs: usize) -> usize {
    match precision {
        Precision::Int8 => inputs.div_ceil(4),
        Precision::Int16 => inputs.div_ceil(2),
        Precision::F32 => inputs,
    }
}

/// The largest i16 magnitude whose products, `inputs` of them, cannot overflow an i32.
#[inline(always)]
fn int16_range(inputs: usize) -> f32 {
    (i32::MAX as f32 / (inputs + 1) as f32).sqrt().floor() - 1.0
}

/// Compares bits, which vectorises, and lets a NaN through to the scale.
#[inline(always)]
fn largest_magnitude(values: &[f32]) -> f32 {
    f32::from_bits(values.iter().fold(0, |largest, value| largest.max(value.abs().to_bits())))
}

/// Packs one row of weights or activations into `words`, and returns its scale. `zero_point` is
/// added to each 8-bit value.
#[inline(always)]
pub fn pack_row(precision: Precision, zero_point: u8, values: &[f32], words: &mut [i32]) -> f32 {
    match precision {
        Precision::Int8 => {
            let (steps, scale) = steps_and_scale(values, f32::from(i8::MAX));
            for (packed, value) in cast_slice_mut(words).iter_mut().zip(values) {
                *packed = (value * steps + (ROUNDER + f32::from(zero_point))).to_bits() as u8;
            }
            scale
        }
        Precision::Int16 => {
            round_to_int16(values, int16_range(values.len()), cast_slice_mut(words))
        }
        Precision::F32 => {
            cast_slice_mut(words).copy_from_slice(values);
            1.0
        }
    }
}

/// What to add to a sum of products with `weights`, to cancel the activations' `zero_point`.
pub fn offset(precision: Precision, zero_point: u8, weights: &[i32]) -> i32 {
    let bytes: &[i8] = if precision == Precision::Int8 { cast_slice(weights) } else { &[] };
    bytes.iter().map(|&weight| i32::from(weight)).sum::<i32>().wrapping_mul(-i32::from(zero_point))
}

/// The packed activations of one matrix product. Reusable without allocating.
#[derive(Default)]
pub struct Operands {
    pub(super) words: Vec<i32>,
    pub(super) scales: Vec<f32>,
    /// Products take turns to read their panels from the end. A matrix used again at once, as a
    /// recurrent one is, then starts with the panels that are still in the first-level cache.
    pub(super) from_the_end: bool,
}

impl Operands {
    /// The end of a row's last word keeps leftovers, which meet zero weights.
    #[inline(always)]
    pub(super) fn pack(&mut self, precision: Precision, zero_point: u8, input: &Rows) {
        let depth = words_for(precision, input.width());
        if self.words.len() < input.len() * depth {
            self.words.resize(input.len() * depth, 0);
        }
        self.from_the_end = !self.from_the_end;
        self.scales.clear();
        for index in 0..input.len() {
            let words = &mut self.words[index * depth..][..depth];
            self.scales.push(pack_row(precision, zero_point, input.row(index), words));
        }
    }
}

/// Makes the largest magnitude `range`, and returns the scale that undoes that.
#[inline(always)]
pub fn round_to_int16(values: &[f32], range: f32, rounded: &mut [i16]) -> f32 {
    let (steps, scale) = steps_and_scale(values, range);
    for (rounded, value) in rounded.iter_mut().zip(values) {
        *rounded = (value * steps + ROUNDER).to_bits() as i16;
    }
    scale
}

#[inline(always)]
fn steps_and_scale(values: &[f32], range: f32) -> (f32, f32) {
    let largest = largest_magnitude(values);
    (range / largest.max(f32::MIN_POSITIVE.sqrt()), largest / range)
}
