//! Fits the temperature and the thresholds on validation rows.

use intent_classifier::{ClassifyError, to_probabilities};
use intent_data::LabelledQueries;
use intent_model::{AnyManifest, AnyNetwork, Calibration, Head, Manifest, Runnable};

use super::abstention::{default_threshold, threshold_for_precision};
use super::label_thresholds::label_thresholds;
use super::scores::{Scores, logits};
use super::temperature::best_temperature;
use crate::{Threshold, TrainError};

/// Fewer rows say too little to move the defaults.
const MIN_ROWS: usize = 20;

pub fn fit(
    manifest: &AnyManifest,
    runnable: &Runnable,
    validation: &LabelledQueries,
    threshold: Threshold,
    note: &mut dyn FnMut(String),
) -> Result<Calibration, TrainError> {
    let Manifest { labels, network, rules, calibration, .. } = manifest;
    let mut calibration = calibration.clone();
    let mut scores = logits(runnable, labels, validation).map_err(ClassifyError::from)?;
    let is_rules_alone = rules.iter().all(|rule| rule.force)
        && matches!(network, AnyNetwork::Compact(spec) if !spec.reads_words() && spec.bag.word_ngrams == 0);
    if is_rules_alone || scores.values.len() < MIN_ROWS * scores.labels {
        scores = Scores::new(scores.labels);
    } else {
        calibration.temperature = best_temperature(&scores, labels.head);
    }
    for row in scores.values.chunks_mut(scores.labels) {
        to_probabilities(row, labels.head, calibration.temperature);
    }

    match (threshold, labels.head) {
        _ if is_rules_alone => calibration.thresholds.fill(1.0),
        (Threshold::Fixed(threshold), _) => calibration.thresholds.fill(threshold),
        (Threshold::ForPrecision(_), _) if scores.values.is_empty() => {
            return Err(TrainError::TooFewToFitPrecision);
        }
        (Threshold::ForPrecision(wanted), _) => {
            let fitted = threshold_for_precision(scores.answers(labels), wanted);
            note(match fitted {
                Some(threshold) => format!(
                    "A threshold of {threshold:.3} gives that precision on the validation rows."
                ),
                None => {
                    "No threshold gives that precision on the validation rows, so it is 1.".into()
                }
            });
            // Never below the least default, so that gibberish is still refused.
            calibration
                .thresholds
                .fill(fitted.unwrap_or(1.0).max(default_threshold(Vec::new(), scores.labels)));
        }
        (Threshold::Fitted, Head::Softmax) => {
            calibration
                .thresholds
                .fill(default_threshold(scores.in_scope_confidences(labels), scores.labels));
        }
        (Threshold::Fitted, Head::Sigmoid) if scores.values.is_empty() => {}
        (Threshold::Fitted, Head::Sigmoid) => calibration.thresholds = label_thresholds(&scores),
    }
    Ok(calibration)
}
