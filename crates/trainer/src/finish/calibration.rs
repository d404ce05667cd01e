//! Fits the temperature, the background and the thresholds on validation rows.

use intent_classifier::ClassifyError;
use intent_data::LabelledQueries;
use intent_model::{AnyManifest, AnyNetwork, Calibration, Head, Manifest, Runnable};

use super::abstention::{Bounds, threshold_for_precision};
use super::background::background;
use super::label_thresholds::label_thresholds;
use super::scores::{Scores, logits, logits_of_gibberish};
use super::temperature::best_temperature;
use crate::{Threshold, TrainError};

/// Fewer rows say too little to move the defaults.
const MIN_ROWS: usize = 20;

/// What it says when all of a query's logits are high, or low.
#[derive(Clone, Copy)]
pub enum Level<'a> {
    /// As with a pretrained encoder, and with a student that learnt its levels. Such a model has
    /// some opinion on any word, so its threshold is tried on gibberish in the data's alphabet.
    Familiarity {
        alphabet: &'a [char],
    },
    Arbitrary,
}

/// Gives [`fit`]'s refusal before a teacher has spent minutes.
pub fn check_rows(validation: &LabelledQueries, threshold: Threshold) -> Result<(), TrainError> {
    match threshold {
        Threshold::ForPrecision(_) if validation.len() < MIN_ROWS => {
            Err(TrainError::TooFewToFitPrecision)
        }
        _ => Ok(()),
    }
}

pub fn fit(
    manifest: &AnyManifest,
    runnable: &Runnable,
    level: Level<'_>,
    validation: &LabelledQueries,
    threshold: Threshold,
    note: &mut dyn FnMut(String),
) -> Result<Calibration, TrainError> {
    let Manifest { labels, network, rules, calibration, .. } = manifest;
    let mut scores = logits(runnable, labels, validation).map_err(ClassifyError::from)?;
    let (has_background, mut gibberish) = match (level, labels.head) {
        (Level::Familiarity { alphabet }, Head::Softmax) => {
            (true, logits_of_gibberish(runnable, labels, alphabet).map_err(ClassifyError::from)?)
        }
        _ => (false, Scores::new(scores.labels)),
    };
    let at = |temperature| Calibration {
        temperature,
        background: has_background
            .then(|| background(scores.in_scope(labels), temperature))
            .flatten(),
        ..calibration.clone()
    };
    let is_rules_alone = rules.iter().all(|rule| rule.force)
        && matches!(network, AnyNetwork::Compact(spec) if !spec.reads_words() && spec.bag.word_ngrams == 0);
    let is_measurable = !is_rules_alone && scores.values.len() >= MIN_ROWS * scores.labels;
    let mut calibration =
        at(if is_measurable { best_temperature(&scores, labels.head, at) } else { 1.0 });
    if !is_measurable {
        scores = Scores::new(scores.labels);
    }
    scores.calibrate(labels.head, &calibration);
    gibberish.calibrate(labels.head, &calibration);
    let bounds = Bounds::new(scores.labels, gibberish.confidences(labels));

    match (threshold, labels.head) {
        _ if is_rules_alone => calibration.thresholds.fill(1.0),
        (Threshold::Fixed(threshold), _) => calibration.thresholds.fill(threshold),
        (Threshold::ForPrecision(_), _) if scores.values.is_empty() => {
            return Err(TrainError::TooFewToFitPrecision);
        }
        (Threshold::ForPrecision(wanted), _) => {
            // Never below the least default, so that gibberish is still refused.
            let fitted = threshold_for_precision(scores.answers(labels), wanted, bounds.lowest);
            note(match fitted {
                Some(threshold) => format!(
                    "A threshold of {threshold:.3} gives that precision on the validation rows."
                ),
                None => {
                    "No threshold gives that precision on the validation rows, so it is 1.".into()
                }
            });
            calibration.thresholds.fill(fitted.unwrap_or(1.0));
        }
        (Threshold::Fitted, Head::Softmax) if has_background && !is_measurable => {
            calibration.thresholds.fill(bounds.highest);
        }
        (Threshold::Fitted, Head::Softmax) => {
            calibration
                .thresholds
                .fill(bounds.default_threshold(scores.in_scope_confidences(labels)));
        }
        (Threshold::Fitted, Head::Sigmoid) if scores.values.is_empty() => {}
        (Threshold::Fitted, Head::Sigmoid) => calibration.thresholds = label_thresholds(&scores),
    }
    Ok(calibration)
}
