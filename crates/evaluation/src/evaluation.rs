//! Every figure for one model, from one pass over the data.

use intent_classifier::Classifier;
use intent_data::LabelledQueries;
use intent_model::Head;
use serde::Serialize;

use crate::abstention::AbstentionTally;
use crate::calibration::ReliabilityTally;
use crate::f1::LevelTally;
use crate::marking::{Marked, Marker};
use crate::parents::ParentTally;
use crate::ranking::RankingTally;
use crate::{Abstention, Conditions, EvaluationError, LabelFigures, Level, Ranking, Reliability};

/// Figures run from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// Without those set aside.
    pub rows: usize,
    /// With an out-of-scope label that the model has never seen. Only `abstention` counts them.
    pub rows_set_aside: usize,
    pub multi_label: bool,
    /// Counts the top label whatever the threshold, or the exact set for a multi-label model.
    pub accuracy: f64,
    /// The mean F1 of [`Self::labels`].
    pub macro_f1: f64,
    pub micro_f1: f64,
    pub weighted_f1: f64,
    pub calibration: Reliability,
    pub abstention: Abstention,
    pub ranking: Ranking,
    /// Labels of the data that the model cannot give, sorted. Their rows count as errors.
    pub unseen_labels: Vec<String>,
    /// The labels that are true of some row or predicted for one, sorted by name.
    pub labels: Vec<LabelFigures>,
    /// Only for a model with a taxonomy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parents: Option<Level>,
}

/// A true label that the model merged into its parent counts as that parent. A single-label model
/// needs exactly one label on every row.
pub fn evaluate(
    classifier: &Classifier,
    data: &LabelledQueries,
) -> Result<Evaluation, EvaluationError> {
    evaluate_under(classifier, data, &Conditions::default())
}

/// As [`evaluate`], with another threshold or another out-of-scope label.
pub fn evaluate_under(
    classifier: &Classifier,
    data: &LabelledQueries,
    conditions: &Conditions,
) -> Result<Evaluation, EvaluationError> {
    evaluate_observed(&Marker::new(classifier, data, conditions)?, |_| {})
}

/// Also shows `observe` each row that is not set aside, so that nothing runs the model twice.
pub(crate) fn evaluate_observed(
    marker: &Marker<'_>,
    mut observe: impl FnMut(&Marked<'_>),
) -> Result<Evaluation, EvaluationError> {
    let (labels, names) = (&marker.classifier.manifest().labels, marker.key.names());
    let multi_label = labels.head == Head::Sigmoid;
    let unseen_labels = Vec::from_iter(marker.unseen_labels().map(String::from));
    let mut rows_set_aside = 0;
    let mut level = LevelTally::new(names.len());
    let mut ranking = RankingTally::new(labels.names.len() + unseen_labels.len());
    let mut calibration = ReliabilityTally::default();
    let mut abstention = AbstentionTally::new(marker);
    let mut parents = ParentTally::new(marker);

    marker.mark_each(|marked| {
        abstention.add(marked);
        if marker.scope.sets_aside_row(marked.truth) {
            rows_set_aside += 1;
            return;
        }
        level.add(marked.truth, marked.predicted);
        ranking.add(marked.truth, marked.assessment.probabilities);
        calibration.add(marked);
        if let Some(parents) = &mut parents {
            parents.add(marked);
        }
        observe(marked);
    })?;

    let Level { accuracy, macro_f1, micro_f1, weighted_f1, labels } = level.finish(names);
    Ok(Evaluation {
        rows: marker.data.len() - rows_set_aside,
        rows_set_aside,
        multi_label,
        accuracy,
        macro_f1,
        micro_f1,
        weighted_f1,
        calibration: calibration.finish(),
        abstention: abstention.finish(),
        ranking: ranking.finish(),
        unseen_labels,
        labels,
        parents: parents.map(ParentTally::finish),
    })
}
