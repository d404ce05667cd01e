//! Packs weights and activations into 32-bit words: one f32, two i16 or four 8-bit values.
//! Every row has a scale of its own, so no token's rounding depends on another's.

use bytemuck::cast_slice_mut;
use intent_model::Precision;

use crate::rows::Rows;

/// The words whose int8 products AVX2 adds in i16 before it widens them.
pub const NARROW_STEPS: usize = 4;

/// Those i16 sums bound the activations' range times the weights', and this split rounds both
/// about equally. x86 multiplies unsigned bytes by signed ones, so activations from -90 to
/// 90 are stored from 0 to 180.
const ZERO_POINT: i32 = 90;

/// The most that the weights of one sign in such a sum may come to, less what rounding can add.
const NARROW_WEIGHTS: f32 = (i16::MAX as i32 / (2 * ZERO_POINT) - NARROW_STEPS as i32) as f32;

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

/// The most that the weights of one sign come to, in any of AVX2's i16 sums.
fn largest_narrow_sum(weights: &[f32]) -> f32 {
    let sums = weights.chunks(4 * NARROW_STEPS).flat_map(|group| {
        let mut sums = [0.0; 4];
        for (index, weight) in group.iter().enumerate() {
            let half_of_word = index & 2;
            sums[half_of_word + usize::from(*weight < 0.0)] += weight.abs();
        }
        sums
    });
    sums.fold(0.0, f32::max)
}

/// How to read one output's packed weights.
pub struct WeightScale {
    pub scale: f32,
    /// Added to the integer sum, to cancel the activations' zero point.
    pub offset: i32,
}

/// Packs one output's weights into `words`, which start as zeros.
pub fn pack_weights(precision: Precision, weights: &[f32], words: &mut [i32]) -> WeightScale {
    let round = |weight: f32, scale: f32| (weight / scale + ROUNDER).to_bits();
    let largest = largest_magnitude(weights).max(f32::MIN_POSITIVE.sqrt());
    match precision {
        Precision::F32 => {
            cast_slice_mut(words).copy_from_slice(weights);
            WeightScale { scale: 1.0, offset: 0 }
        }
        Precision::Int16 => {
            let scale = largest / int16_range(weights.len());
            for (packed, &weight) in cast_slice_mut(words).iter_mut().zip(weights) {
                *packed = round(weight, scale) as i16;
            }
            WeightScale { scale, offset: 0 }
        }
        Precision::Int8 => {
            // The same on every instruction set, so that all of them give the same sums.
            let scale = (largest / 127.0).max(largest_narrow_sum(weights) / NARROW_WEIGHTS);
            let packed: &mut [i8] = cast_slice_mut(words);
            for (packed, &weight) in packed.iter_mut().zip(weights) {
                *packed = round(weight, scale) as i8;
            }
            let sum: i32 = packed.iter().map(|&weight| i32::from(weight)).sum();
            WeightScale { scale, offset: -ZERO_POINT * sum }
        }
    }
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
    pub(super) fn pack(&mut self, precision: Precision, input: &Rows) {
        let depth = words_for(precision, input.width());
        if self.words.len() < input.len() * depth {
            self.words.resize(input.len() * depth, 0);
        }
        self.from_the_end = !self.from_the_end;
        self.scales.clear();
        for index in 0..input.len() {
            let words = &mut self.words[index * depth..][..depth];
            self.scales.push(pack_activations(precision, input.row(index), words));
        }
    }
}

#[inline(always)]
fn pack_activations(precision: Precision, values: &[f32], words: &mut [i32]) -> f32 {
    let range = match precision {
        Precision::Int8 => ZERO_POINT as f32,
        Precision::Int16 => int16_range(values.len()),
        Precision::F32 => {
            cast_slice_mut(words).copy_from_slice(values);
            return 1.0;
        }
    };
    let largest = largest_magnitude(values);
    let steps = range / largest.max(f32::MIN_POSITIVE.sqrt());
    if precision == Precision::Int8 {
        for (packed, value) in cast_slice_mut(words).iter_mut().zip(values) {
            *packed = (value * steps + (ROUNDER + ZERO_POINT as f32)).to_bits() as u8;
        }
    } else {
        for (packed, value) in cast_slice_mut(words).iter_mut().zip(values) {
            *packed = (value * steps + ROUNDER).to_bits() as i16;
        }
    }
    largest / range
}
