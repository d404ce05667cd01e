//! The temperature at which confidence matches accuracy.

use intent_classifier::to_probabilities;
use intent_model::{Calibration, Head};

use super::scores::Scores;

/// The likeliest temperature from 0.1 to 10, given the calibration that goes with each. The loss
/// has one minimum, so thirds can be dropped.
pub fn best_temperature(logits: &Scores, head: Head, at: impl Fn(f32) -> Calibration) -> f32 {
    let loss = |log_temperature: f32| loss(logits, head, &at(log_temperature.exp()));
    let (mut low, mut high) = (0.1f32.ln(), 10f32.ln());
    for _ in 0..16 {
        let third = (high - low) / 3.0;
        if loss(low + third) < loss(high - third) {
            high -= third;
        } else {
            low += third;
        }
    }
    low.midpoint(high).exp()
}

/// Cross-entropy, as if one more row had been wrong (Platt's correction), so that a small
/// validation set with no error does not buy certainty.
fn loss(logits: &Scores, head: Head, calibration: &Calibration) -> f64 {
    let labels = logits.labels as f64;
    let doubt = labels / (logits.values.len() as f64 + 2.0 * labels);
    let mut probabilities = vec![0.0; logits.labels];
    let mut total = 0.0;
    for (row, truth) in logits.rows() {
        probabilities.copy_from_slice(row);
        to_probabilities(&mut probabilities, head, calibration);
        for (&probability, &is_true) in probabilities.iter().zip(truth) {
            let target = if is_true { 1.0 - doubt } else { doubt / (labels - 1.0) };
            let log = |probability: f32| f64::from(probability.max(1e-30).ln());
            total -= target * log(probability);
            if head == Head::Sigmoid {
                total -= (1.0 - target) * log((1.0 - probability).max(f32::EPSILON));
            }
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(temperature: f32) -> Calibration {
        Calibration { temperature, background: None, thresholds: Vec::new() }
    }

    /// Two labels, with a logit gap of `gap` for the first, which is right in `right` rows of 1,000.
    fn rows(gap: f32, right: usize) -> Scores {
        let truth = (0..1000).flat_map(|row| [row < right, row >= right]).collect();
        Scores { labels: 2, values: [gap, 0.0].repeat(1000), truth }
    }

    #[test]
    fn the_temperature_makes_confidence_match_accuracy() {
        let temperature = best_temperature(&rows(2.0 * 4f32.ln(), 800), Head::Softmax, plain);
        assert!((temperature - 2.0).abs() < 0.03, "{temperature}");
    }

    #[test]
    fn a_flawless_validation_set_leaves_room_for_one_error() {
        let temperature = best_temperature(&rows(1001f32.ln(), 1000), Head::Softmax, plain);
        assert!((temperature - 1.0).abs() < 0.03, "{temperature}");
    }
}
