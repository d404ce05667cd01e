use std::array;

/// The columns in which [`floor_of_the_highest`] lays the scores out.
const COLUMNS: usize = 16;

/// The indexes of the `k` highest scores, or of all if `k` is 0: highest first, ties in order.
pub fn ranked(scores: &[f32], k: usize) -> Vec<usize> {
    let k = if k == 0 { scores.len() } else { k };
    let floor = floor_of_the_highest(scores, k);
    let mut ranking = Vec::with_capacity(COLUMNS);
    ranking.extend((0..scores.len()).filter(|&index| scores[index] >= floor));
    ranking.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    ranking.truncate(k);
    ranking
}

/// A value that `k` scores reach, and seldom many more: the `k`th highest of the columns' maxima.
/// It vectorises, whereas keeping the best so far takes branches that cannot be predicted.
fn floor_of_the_highest(scores: &[f32], k: usize) -> f32 {
    let higher = |a: f32, b: f32| if a > b { a } else { b };
    let mut maxima = [f32::NEG_INFINITY; COLUMNS];
    for row in scores.as_chunks::<COLUMNS>().0 {
        maxima = array::from_fn(|column| higher(maxima[column], row[column]));
    }
    let mut reached_by = [0u32; COLUMNS];
    for other in maxima {
        reached_by =
            array::from_fn(|column| reached_by[column] + u32::from(other >= maxima[column]));
    }
    let floors = maxima.into_iter().zip(reached_by);
    floors
        .map(|(maximum, count)| if count as usize >= k { maximum } else { f32::NEG_INFINITY })
        .fold(f32::NEG_INFINITY, higher)
}

/// The index of the highest score, the first among ties.
pub(crate) fn top(scores: &[f32]) -> Option<usize> {
    let highest = scores.iter().copied().reduce(f32::max)?;
    scores.iter().position(|&score| score == highest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_k_is_a_prefix_of_the_full_ranking() {
        let scores: Vec<f32> = (0..40).map(|i| (i * 7 % 11) as f32).collect();
        let all = ranked(&scores, 0);
        assert_eq!(all[..5], [3, 14, 25, 36, 6]);
        assert_eq!(top(&scores), Some(3));
        for k in 1..50 {
            assert_eq!(ranked(&scores, k), all[..k.min(40)], "k = {k}");
        }
    }
}
