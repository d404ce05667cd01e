/// Up to this many, one pass that keeps the best so far beats sorting.
const FEW: usize = 16;

/// The indexes of the `k` highest scores, or of all if `k` is 0: highest first, ties in order.
pub fn ranked(scores: &[f32], k: usize) -> Vec<usize> {
    if k == 0 || k > FEW {
        let mut all: Vec<usize> = (0..scores.len()).collect();
        all.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        all.truncate(if k == 0 { scores.len() } else { k });
        return all;
    }
    let mut best: Vec<usize> = Vec::with_capacity(k);
    let mut to_beat = f32::NEG_INFINITY;
    for (index, &score) in scores.iter().enumerate() {
        if score > to_beat {
            best.truncate(k - 1);
            best.insert(best.partition_point(|&other| scores[other] >= score), index);
            if let Some(&last) = best.get(k - 1) {
                to_beat = scores[last];
            }
        }
    }
    best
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
