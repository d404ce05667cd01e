//! The probability below which a model says that it is unsure.

use intent_model::Precision;

/// By default, the share of in-scope validation rows that may go unanswered.
const REFUSED: f64 = 0.045;

/// The share of random strings that any fitted threshold should refuse.
const GIBBERISH_REFUSED: f64 = 0.98;

/// Bounds on the default threshold, as shares of the way from an even guess to certainty. The
/// upper keeps easy validation data from demanding certainty.
const LOWEST: f32 = 0.15;
const HIGHEST: f32 = 0.55;

/// Gibberish may raise both bounds this far. It takes that with few labels to spread it over.
const HIGHEST_FOR_GIBBERISH: f32 = 0.75;

/// The range of a fitted threshold.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub lowest: f32,
    pub highest: f32,
}

impl Bounds {
    /// `gibberish` has the top probabilities of random strings, and may be empty.
    pub fn new(labels: usize, gibberish: Vec<f32>) -> Self {
        let guess = (labels as f32).recip();
        let [lowest, highest, limit] =
            [LOWEST, HIGHEST, HIGHEST_FOR_GIBBERISH].map(|share| guess + share * (1.0 - guess));
        let lowest = above_gibberish(gibberish).unwrap_or(lowest).clamp(lowest, limit);
        Self { lowest, highest: highest.max(lowest) }
    }

    /// `confidences` are the top probabilities of in-scope rows, and may be none.
    pub fn default_threshold(self, confidences: Vec<f32>) -> f32 {
        quantile(confidences, REFUSED).unwrap_or(self.lowest).clamp(self.lowest, self.highest)
    }
}

/// A network that reads only whole words gives all unknown ones the same probability. A threshold
/// equal to that would refuse none of them, so it clears it by more than rounding can move it.
fn above_gibberish(confidences: Vec<f32>) -> Option<f32> {
    let threshold = quantile(confidences.clone(), GIBBERISH_REFUSED)?;
    let is_tied = confidences.iter().filter(|&&confidence| confidence == threshold).count() > 1;
    Some(if is_tied { threshold + Precision::Int8.tolerance() } else { threshold })
}

/// The value that has `share` of the others below it.
pub fn quantile(mut values: Vec<f32>, share: f64) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    values.get((share * values.len() as f64) as usize).copied()
}

/// The first threshold from `lowest` up at which at least `precision` of the answers are right, if
/// any is. Each answer is a probability, and whether it was right.
pub fn threshold_for_precision(
    mut answers: Vec<(f32, bool)>,
    precision: f32,
    lowest: f32,
) -> Option<f32> {
    answers.retain(|&(probability, _)| probability >= lowest);
    answers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut given, mut right, mut threshold) = (0, 0, None);
    for ties in answers.chunk_by(|a, b| a.0 == b.0) {
        given += ties.len();
        right += ties.iter().filter(|(_, is_right)| *is_right).count();
        if right as f32 / given as f32 >= precision {
            threshold = Some(ties[0].0);
        }
    }
    threshold
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_refuses_a_few_rows_within_its_bounds() {
        let spread =
            |from: f32| Vec::from_iter((0..1000u16).map(|row| from + f32::from(row) / 2000.0));
        let threshold = |labels, gibberish, confidences| {
            Bounds::new(labels, gibberish).default_threshold(confidences)
        };
        assert_eq!(threshold(10, Vec::new(), spread(0.4)), 0.4 + 45.0 / 2000.0);
        assert_eq!(threshold(2, Vec::new(), vec![0.999; 50]), 0.775);
        assert_eq!(threshold(2, Vec::new(), Vec::new()), 0.575);
        assert_eq!(threshold(10, spread(0.0), spread(0.4)), 0.49);
        assert_eq!(threshold(2, vec![0.999; 50], Vec::new()), 0.875);
    }

    #[test]
    fn a_wanted_precision_answers_as_much_as_it_can() {
        let answers =
            vec![(0.9, true), (0.8, false), (0.7, true), (0.6, true), (0.5, true), (0.5, false)];
        let fitted = |wanted, lowest| threshold_for_precision(answers.clone(), wanted, lowest);
        assert_eq!([fitted(0.75, 0.2), fitted(1.0, 0.2)], [Some(0.6), Some(0.9)]);
        // Only two of the three answers above 0.65 are right.
        assert_eq!(fitted(0.75, 0.65), Some(0.9));
        assert_eq!(threshold_for_precision(vec![(0.9, false)], 0.5, 0.2), None);
    }

    #[test]
    fn gibberish_that_all_gets_one_probability_is_refused() {
        let threshold = Bounds::new(3, vec![0.6; 500]).default_threshold(Vec::new());
        assert!(0.601 < threshold && threshold < 0.7, "{threshold}");
    }
}
