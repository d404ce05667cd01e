//! Sets a model's answer to each row beside the truth. Every figure is counted from these.

use intent_classifier::{Assessment, Classifier, Limits, Reason};
use intent_data::{Examples, LabelledQueries};
use intent_model::{Head, LabelId};

use crate::answer_key::AnswerKey;
use crate::scope::Scope;
use crate::{Conditions, EvaluationError};

/// A model, and data that fits it.
pub(crate) struct Marker<'a> {
    pub classifier: &'a Classifier,
    pub data: &'a LabelledQueries,
    pub key: AnswerKey<'a>,
    pub scope: Scope,
    /// Replaces the model's own thresholds.
    pub threshold: Option<f32>,
}

/// One row, answered. Labels are sorted indexes into [`AnswerKey::names`].
pub(crate) struct Marked<'a> {
    pub row: usize,
    pub assessment: Assessment<'a>,
    pub truth: &'a [usize],
    /// The top label, or every label that reaches its threshold if the model is multi-label.
    /// Empty for a blank query.
    pub predicted: &'a [usize],
}

impl Marked<'_> {
    pub fn is_right(&self) -> bool {
        self.truth == self.predicted
    }

    /// 0 for an unseen label or a blank query.
    pub fn probability(&self, label: usize) -> f32 {
        self.assessment.probabilities.get(label).copied().unwrap_or(0.0)
    }

    /// The true labels that were not predicted.
    pub fn missed(&self) -> impl Iterator<Item = usize> {
        self.truth.iter().copied().filter(|label| self.predicted.binary_search(label).is_err())
    }

    /// The most probable of the predicted labels that are not true.
    pub fn worst_intruder(&self) -> Option<usize> {
        let predicted = self.predicted.iter().copied();
        let intruders = predicted.filter(|label| self.truth.binary_search(label).is_err());
        intruders.max_by(|&a, &b| self.probability(a).total_cmp(&self.probability(b)))
    }
}

impl<'a> Marker<'a> {
    pub fn new(
        classifier: &'a Classifier,
        data: &'a LabelledQueries,
        conditions: &Conditions,
    ) -> Result<Self, EvaluationError> {
        if data.is_empty() {
            return Err(EvaluationError::NoRows);
        }
        let labels = &classifier.manifest().labels;
        let key = AnswerKey::of_labels(labels, data);
        let scope = Scope::new(labels, data, &key, conditions.out_of_scope.as_deref())?;
        let marker = Self { classifier, data, key, scope, threshold: conditions.threshold };
        if labels.head == Head::Softmax {
            marker.require_one_label_a_row()?;
        }
        Ok(marker)
    }

    /// Calls `each` once for each row, in order.
    pub fn mark_each(&self, mut each: impl FnMut(&Marked<'_>)) -> Result<(), EvaluationError> {
        let (mut truth, mut predicted) = (Vec::new(), Vec::new());
        let mut row = 0;
        let queries = self.data.iter().map(|row| row.text);
        self.classifier.assess_each(queries, Limits::NONE, |_, assessment| {
            let assessment = assessment.map_err(|cause| EvaluationError::Unanswered {
                location: self.data.location(row),
                cause,
            })?;
            self.key.look_up(self.data.row(row), &mut truth);
            self.predict(&assessment, &mut predicted);
            each(&Marked { row, assessment, truth: &truth, predicted: &predicted });
            row += 1;
            Ok(())
        })
    }

    /// The reason that a reply would give, except that any out-of-scope label is a refusal.
    pub fn reason(&self, marked: &Marked<'_>, threshold: Option<f32>) -> Reason {
        let decision = marked.assessment.decide(threshold);
        match decision.intent {
            Some(intent) if self.scope.excludes(intent.index()) => Reason::OutOfScope,
            _ => decision.reason,
        }
    }

    /// The threshold in force, if every label has the same.
    pub fn shared_threshold(&self) -> Option<f32> {
        let own = &self.classifier.manifest().calibration.thresholds;
        let shared = own.first().filter(|&first| own.iter().all(|other| other == first));
        self.threshold.or(shared.copied())
    }

    /// The labels that the model cannot give and is marked wrong for, sorted.
    pub fn unseen_labels(&self) -> impl Iterator<Item = &'a str> {
        let set_aside = self.scope.set_aside.map(|label| self.key.names()[label]);
        self.key.unseen().iter().copied().filter(move |&name| Some(name) != set_aside)
    }

    /// Unlike [`Assessment::decide`], this treats an out-of-scope label like any other.
    fn predict(&self, assessment: &Assessment<'_>, predicted: &mut Vec<usize>) {
        let manifest = self.classifier.manifest();
        predicted.clear();
        if manifest.labels.head == Head::Softmax {
            predicted.extend(assessment.top().map(LabelId::index));
        } else {
            let pairs = assessment.probabilities.iter().zip(&manifest.calibration.thresholds);
            let reached = pairs.map(|(&given, &own)| given >= self.threshold.unwrap_or(own));
            predicted.extend(reached.enumerate().filter_map(|(label, is)| is.then_some(label)));
        }
    }

    fn require_one_label_a_row(&self) -> Result<(), EvaluationError> {
        if let Some(rows) = self.rows_where(|labels| labels > 1) {
            return Err(EvaluationError::SeveralLabels(rows));
        }
        if let Some(rows) = self.rows_where(|labels| labels == 0) {
            return Err(EvaluationError::Unlabelled(rows));
        }
        Ok(())
    }

    /// Counts labels after merging, which can make one of several.
    fn rows_where(&self, label_count: impl Fn(usize) -> bool) -> Option<Examples> {
        let mut truth = Vec::new();
        let rows = (0..self.data.len()).filter(|&row| {
            self.key.look_up(self.data.row(row), &mut truth);
            label_count(truth.len())
        });
        let rows = Examples::of(rows, |row| self.data.location(row).to_string());
        (rows.count() > 0).then_some(rows)
    }
}
