//! What other thresholds would give, each applied to every label as a request's threshold is.

use intent_classifier::Reason;
use intent_model::Head;
use serde::Serialize;

use crate::OperatingPoint;
use crate::f1::share;
use crate::marking::{Marked, Marker};
use crate::operating_point::{Answers, RowCounts};

/// The confidence of a row that no threshold lets through.
const NEVER_ANSWERED: f32 = f32::NEG_INFINITY;

/// Models that refuse equally many in-scope rows can be compared, whatever their own thresholds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FixedRefusal {
    /// The highest that refuses no more than the fixed share of in-scope rows.
    pub threshold: f32,
    pub out_of_scope_recall: f64,
}

pub(crate) struct TradeOffTally<'m, 'a> {
    marker: &'m Marker<'a>,
    /// Thresholds, from 0 up.
    curve: Vec<(f32, Answers)>,
    in_scope_confidences: Vec<f32>,
    out_of_scope_confidences: Vec<f32>,
}

impl<'m, 'a> TradeOffTally<'m, 'a> {
    pub fn new(marker: &'m Marker<'a>) -> Self {
        // Most rows of a good model lie above 0.99, so the steps shrink there.
        let thresholds = (0..100u8).map(|step| f32::from(step) / 100.0).chain([0.995, 0.999]);
        Self {
            marker,
            curve: thresholds.map(|threshold| (threshold, Answers::default())).collect(),
            in_scope_confidences: Vec::new(),
            out_of_scope_confidences: Vec::new(),
        }
    }

    pub fn add(&mut self, marked: &Marked<'_>, is_in_scope: bool) {
        let confidence = self.confidence(marked);
        let (above, up_to) = self.thresholds_giving_truth(marked);
        for (threshold, answers) in self.curve.iter_mut().take_while(|(at, _)| *at <= confidence) {
            answers.add(is_in_scope, above < *threshold && *threshold <= up_to);
        }
        match is_in_scope {
            true => self.in_scope_confidences.push(confidence),
            false => self.out_of_scope_confidences.push(confidence),
        }
    }

    pub fn curve(&self, rows: RowCounts) -> Vec<OperatingPoint> {
        self.curve.iter().map(|&(at, answers)| answers.among(rows, Some(at))).collect()
    }

    pub fn at_5_percent_refused(self) -> Option<FixedRefusal> {
        let (mut inside, outside) = (self.in_scope_confidences, self.out_of_scope_confidences);
        inside.sort_unstable_by(f32::total_cmp);
        let threshold = *inside.get(inside.len() * 5 / 100)?;
        let refused = outside.iter().filter(|&&confidence| confidence < threshold).count();
        (threshold != NEVER_ANSWERED && !outside.is_empty())
            .then(|| FixedRefusal { threshold, out_of_scope_recall: share(refused, outside.len()) })
    }

    /// The highest threshold at which the row gets an intent.
    fn confidence(&self, marked: &Marked<'_>) -> f32 {
        let top = marked.assessment.top().map_or(0.0, |top| marked.probability(top.index()));
        match self.marker.reason(marked, Some(top)) {
            Reason::Model | Reason::Rule => top,
            Reason::Unsure | Reason::OutOfScope | Reason::Blank => NEVER_ANSWERED,
        }
    }

    /// An answer has just the true labels if the threshold is above the first of these and no
    /// higher than the second.
    fn thresholds_giving_truth(&self, marked: &Marked<'_>) -> (f32, f32) {
        let head = self.marker.classifier.manifest().labels.head;
        if head == Head::Softmax {
            return if marked.is_right() { (f32::MIN, f32::MAX) } else { (f32::MAX, f32::MIN) };
        }
        let labels = 0..marked.assessment.probabilities.len();
        let false_labels = labels.filter(|label| marked.truth.binary_search(label).is_err());
        let probability = |label| marked.probability(label);
        (
            false_labels.map(probability).fold(f32::MIN, f32::max),
            marked.truth.iter().copied().map(probability).fold(f32::MAX, f32::min),
        )
    }
}
