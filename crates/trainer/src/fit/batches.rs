//! Groups rows of similar length, so that little of a batch is padding.

use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

/// A batch of long rows is cut short, to bound its memory: at this many padded tokens for each row
/// of a full batch, but within these limits.
const TOKENS_A_ROW: usize = 8;
const LEAST_TOKEN_LIMIT: usize = 1 << 15;
const GREATEST_TOKEN_LIMIT: usize = 1 << 17;

/// Rows are sorted within pools of this many batches, which leaves each batch a varied sample.
const POOL: usize = 32;

pub fn shuffled_batches<Row: Copy + Send + Sync>(
    rows: impl Iterator<Item = Row>,
    length: impl Fn(&Row) -> usize + Sync,
    size: usize,
    rng: &mut impl Rng,
) -> Vec<Vec<Row>> {
    let mut order: Vec<Row> = rows.collect();
    order.shuffle(rng);
    let mut batches: Vec<_> = order
        .par_chunks(POOL * size)
        .flat_map_iter(|pool| sorted_batches(pool.iter().copied(), &length, size))
        .collect();
    batches.shuffle(rng);
    batches
}

pub fn sorted_batches<Row>(
    rows: impl Iterator<Item = Row>,
    length: impl Fn(&Row) -> usize,
    size: usize,
) -> Vec<Vec<Row>> {
    let token_limit = (TOKENS_A_ROW * size).clamp(LEAST_TOKEN_LIMIT, GREATEST_TOKEN_LIMIT);
    let mut sorted = Vec::from_iter(rows.map(|row| (length(&row), row)));
    sorted.sort_by_key(|&(length, _)| length);
    let mut batches: Vec<Vec<Row>> = Vec::new();
    for (length, row) in sorted {
        let room = size.min(token_limit / length.max(1));
        match batches.last_mut() {
            Some(batch) if batch.len() < room => batch.push(row),
            _ => batches.push(vec![row]),
        }
    }
    batches
}
