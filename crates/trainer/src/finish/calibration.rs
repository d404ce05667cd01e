//! Fits the temperature, and a multi-label model's thresholds, on validation rows.

use intent_classifier::to_probabilities;
use intent_engine::{Engine, EngineOptions};
use intent_model::{Calibration, Executor, ExecutorError, Head, Model};

use crate::prepare::Example;

/// Bounds the logits held at once. More rows than that are sampled evenly.
const MAX_LOGITS: usize = 4 << 20;

/// Fewer rows say too little to move the defaults.
const MIN_ROWS: usize = 20;

/// The rows that a label needs for its own best threshold to count as much as the common one.
const TRUST: f32 = 100.0;

/// A score and the truth for each label of each row.
struct Scores {
    labels: usize,
    values: Vec<f32>,
    truth: Vec<bool>,
}

pub fn fit(model: &Model, examples: &[Example]) -> Result<Calibration, ExecutorError> {
    let manifest = model.manifest();
    let head = manifest.labels.head;
    let mut calibration = manifest.calibration.clone();
    let mut scores = logits(model, examples)?;
    let has_network = manifest.network.reads_words()
        || manifest.network.bag.word_ngrams > 0
        || manifest.rules.iter().any(|rule| !rule.force);
    if has_network && scores.values.len() >= MIN_ROWS * scores.labels {
        calibration.temperature = best_temperature(&scores, head);
        if head == Head::Sigmoid {
            to_probabilities(&mut scores.values, head, calibration.temperature);
            calibration.thresholds = thresholds(&scores);
        }
    }
    Ok(calibration)
}

fn logits(model: &Model, examples: &[Example]) -> Result<Scores, ExecutorError> {
    let engine = Engine::new(model, EngineOptions::for_model(model));
    let labels = model.manifest().labels.names.len();
    let mut scores = Scores { labels, values: Vec::new(), truth: Vec::new() };
    let sample = examples.iter().step_by((examples.len() * labels).div_ceil(MAX_LOGITS).max(1));
    for example in
        sample.filter(|example| !example.has_unseen_label && example.features.forced().is_none())
    {
        engine.run(std::slice::from_ref(&example.features), &mut |output| {
            scores.values.extend(output.logits)
        })?;
        let start = scores.truth.len();
        scores.truth.resize(start + labels, false);
        example.labels.iter().for_each(|label| scores.truth[start + label.index()] = true);
    }
    Ok(scores)
}

/// The likeliest temperature from 0.1 to 10. The loss has one minimum, so thirds can be dropped.
fn best_temperature(logits: &Scores, head: Head) -> f32 {
    let (mut low, mut high) = (0.1f32.ln(), 10f32.ln());
    for _ in 0..16 {
        let third = (high - low) / 3.0;
        if loss(logits, head, (low + third).exp()) < loss(logits, head, (high - third).exp()) {
            high -= third;
        } else {
            low += third;
        }
    }
    low.midpoint(high).exp()
}

/// Cross-entropy, as if one more row had been wrong (Platt's correction), so that a small
/// validation set with no error does not buy certainty.
fn loss(logits: &Scores, head: Head, temperature: f32) -> f64 {
    let labels = logits.labels as f64;
    let doubt = labels / (logits.values.len() as f64 + 2.0 * labels);
    let mut probabilities = vec![0.0; logits.labels];
    let mut total = 0.0;
    for (row, truth) in logits.values.chunks(logits.labels).zip(logits.truth.chunks(logits.labels))
    {
        probabilities.copy_from_slice(row);
        to_probabilities(&mut probabilities, head, temperature);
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

/// The threshold with the best micro-F1, moved towards each label's own best as its rows allow.
fn thresholds(probabilities: &Scores) -> Vec<f32> {
    let Scores { labels, values, truth } = probabilities;
    let pairs = values.iter().copied().zip(truth.iter().copied());
    let common = best_threshold(pairs.clone());
    let own = |label| {
        let pairs = pairs.clone().skip(label).step_by(*labels);
        let rows = pairs.clone().filter(|&(_, is_true)| is_true).count() as f32;
        common + (best_threshold(pairs) - common) * rows / (rows + TRUST)
    };
    (0..*labels).map(own).collect()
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

    /// Two labels, with a logit gap of `gap` for the first, which is right in `right` rows of 1,000.
    fn rows(gap: f32, right: usize) -> Scores {
        let truth = (0..1000).flat_map(|row| [row < right, row >= right]).collect();
        Scores { labels: 2, values: [gap, 0.0].repeat(1000), truth }
    }

    #[test]
    fn the_temperature_makes_confidence_match_accuracy() {
        let temperature = best_temperature(&rows(2.0 * 4f32.ln(), 800), Head::Softmax);
        assert!((temperature - 2.0).abs() < 0.03, "{temperature}");
    }

    #[test]
    fn a_flawless_validation_set_leaves_room_for_one_error() {
        let temperature = best_temperature(&rows(1001f32.ln(), 1000), Head::Softmax);
        assert!((temperature - 1.0).abs() < 0.03, "{temperature}");
    }

    #[test]
    fn a_threshold_lands_midway_between_true_and_false_scores() {
        let threshold = best_threshold([(0.11, false), (0.31, true), (0.9, true)].into_iter());
        assert!((threshold - 0.21).abs() < 0.01, "{threshold}");
    }
}
