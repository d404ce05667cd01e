//! Groups rows of similar length, so that little of a batch is padding.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::prepare::Example;

/// Bounds a batch's memory, however long its rows.
const MAX_PADDED_TOKENS: usize = 1 << 17;

/// Rows are sorted within pools of this many batches, which leaves each batch a varied sample.
const POOL: usize = 32;

pub fn shuffled<'a>(
    examples: impl Iterator<Item = &'a Example>,
    size: usize,
    rng: &mut impl Rng,
) -> Vec<Vec<&'a Example>> {
    let mut order: Vec<&Example> = examples.collect();
    order.shuffle(rng);
    let mut batches: Vec<_> =
        order.chunks(POOL * size).flat_map(|pool| by_length(pool.iter().copied(), size)).collect();
    batches.shuffle(rng);
    batches
}

pub fn by_length<'a>(
    examples: impl Iterator<Item = &'a Example>,
    size: usize,
) -> Vec<Vec<&'a Example>> {
    let mut sorted: Vec<&Example> = examples.collect();
    sorted.sort_by_key(|example| example.features.len());
    let mut batches: Vec<Vec<&Example>> = Vec::new();
    for example in sorted {
        let room = size.min(MAX_PADDED_TOKENS / example.features.len());
        match batches.last_mut() {
            Some(batch) if batch.len() < room => batch.push(example),
            _ => batches.push(vec![example]),
        }
    }
    batches
}
