//! Priority sampling (Duffield, Lund and Thorup, 2007).

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::QueryLog;

/// At most `size` of `indices`, in order, with weights. A frequent query is always chosen, and the
/// chosen weights of any set of queries add up, on average, to all of its weight.
pub(super) fn sample(log: &QueryLog, indices: &[usize], size: usize) -> (Vec<usize>, Vec<f32>) {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let weight = |index: usize| log.queries[index].weight();
    let prioritise = |&index: &usize| (weight(index) / (1.0 - random.random::<f64>()), index);
    let mut chosen = Vec::from_iter(indices.iter().map(prioritise));
    let mut floor = f64::from(f32::EPSILON);
    if size < chosen.len() {
        floor = chosen.select_nth_unstable_by(size, |a, b| b.0.total_cmp(&a.0)).1.0.max(floor);
        chosen.truncate(size);
    }
    chosen.sort_unstable_by_key(|&(_, index)| index);
    chosen.into_iter().map(|(_, index)| (index, weight(index).max(floor) as f32)).unzip()
}

#[cfg(test)]
mod tests {
    use super::super::log::Query;
    use super::*;

    #[test]
    fn a_frequent_query_is_kept_and_rare_ones_stand_for_the_rest() {
        let counts = (0..10_000).map(|index| if index == 77 { 500.0 } else { 1.0 });
        let queries = counts.map(|count| Query { count, ..Query::default() }).collect();
        let log = QueryLog { queries, ..QueryLog::default() };
        let (chosen, weights) = sample(&log, &Vec::from_iter(0..10_000), 1000);
        assert_eq!((chosen.len(), weights[chosen.binary_search(&77).unwrap()]), (1000, 500.0));
        assert!((weights.iter().sum::<f32>() - 10_499.0).abs() < 800.0);
    }
}
