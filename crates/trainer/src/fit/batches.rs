//! Groups rows of similar length, so that little of a batch is padding.

use rand::Rng;
use rand::seq::SliceRandom;

/// Bounds a batch's memory, however long its rows.
const MAX_PADDED_TOKENS: usize = 1 << 17;

/// Rows are sorted within pools of this many batches, which leaves each batch a varied sample.
const POOL: usize = 32;

pub fn shuffled_batches<Row: Copy>(
    rows: impl Iterator<Item = Row>,
    length: impl Fn(&Row) -> usize,
    size: usize,
    rng: &mut impl Rng,
) -> Vec<Vec<Row>> {
    let mut order: Vec<Row> = rows.collect();
    order.shuffle(rng);
    let mut batches: Vec<_> = order
        .chunks(POOL * size)
        .flat_map(|pool| sorted_batches(pool.iter().copied(), &length, size))
        .collect();
    batches.shuffle(rng);
    batches
}

pub fn sorted_batches<Row>(
    rows: impl Iterator<Item = Row>,
    length: impl Fn(&Row) -> usize,
    size: usize,
) -> Vec<Vec<Row>> {
    let mut sorted: Vec<Row> = rows.collect();
    sorted.sort_by_key(&length);
    let mut batches: Vec<Vec<Row>> = Vec::new();
    for row in sorted {
        let room = size.min(MAX_PADDED_TOKENS / length(&row).max(1));
        match batches.last_mut() {
            Some(batch) if batch.len() < room => batch.push(row),
            _ => batches.push(vec![row]),
        }
    }
    batches
}
