//! The probability at which a multi-label model chooses each label.

use super::scores::Scores;

/// The true labels that a fitted threshold needs in order to count as much as its fallback. The
/// common one falls back to a half, and each label's own to the common one. On a few hundred
/// labels, the best common threshold strays by 0.15 from one run to the next.
const COMMON_TRUST: f32 = 1000.0;
const OWN_TRUST: f32 = 100.0;

/// The threshold with the best micro-F1, moved towards each label's own best as its rows allow.
pub fn label_thresholds(probabilities: &Scores) -> Vec<f32> {
    let Scores { labels, values, truth } = probabilities;
    let pairs = values.iter().copied().zip(truth.iter().copied());
    let common = shrunk_threshold(pairs.clone(), 0.5, COMMON_TRUST);
    let own =
        |label| shrunk_threshold(pairs.clone().skip(label).step_by(*labels), common, OWN_TRUST);
    (0..*labels).map(own).collect()
}

fn shrunk_threshold(
    pairs: impl Iterator<Item = (f32, bool)> + Clone,
    fallback: f32,
    trust: f32,
) -> f32 {
    let true_labels = pairs.clone().filter(|&(_, is_true)| is_true).count() as f32;
    fallback + (best_threshold(pairs) - fallback) * true_labels / (true_labels + trust)
}

/// The mean of the thresholds whose F1 is all but the best, which is steadier than the best alone.
fn best_threshold(pairs: impl Iterator<Item = (f32, bool)> + Clone) -> f32 {
    const NEARLY: f32 = 0.005;
    let f1 = |threshold: f32| {
        let (mut hits, mut chosen_or_true) = (0u32, 0u32);
        for (probability, is_true) in pairs.clone() {
            hits += u32::from(is_true && probability >= threshold);
            chosen_or_true += u32::from(is_true) + u32::from(probability >= threshold);
        }
        2.0 * hits as f32 / chosen_or_true.max(1) as f32
    };
    let candidates: Vec<(f32, f32)> =
        (2..=38u8).map(|step| f32::from(step) / 40.0).map(|at| (at, f1(at))).collect();
    let best = candidates.iter().map(|&(_, f1)| f1).fold(0.0, f32::max);
    let good: Vec<f32> =
        candidates.iter().filter(|&&(_, f1)| f1 >= best - NEARLY).map(|&(at, _)| at).collect();
    good.iter().sum::<f32>() / good.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_lands_midway_between_true_and_false_scores() {
        let threshold = best_threshold([(0.11, false), (0.31, true), (0.9, true)].into_iter());
        assert!((threshold - 0.21).abs() < 0.01, "{threshold}");
    }
}
