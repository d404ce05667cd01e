//! Every figure for one model, from one pass over the data.

use intent_classifier::Classifier;
use intent_data::LabelledQueries;
use intent_model::Head;
use serde::Serialize;

use crate::abstention::AbstentionTally;
use crate::f1::LevelTally;
use crate::marking::{Marked, Marker};
use crate::parents::ParentTally;
use crate::ranking::RankingTally;
use crate::{Abstention, EvaluationError, LabelFigures, Level, Ranking};

/// Figures run from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    pub rows: usize,
    pub multi_label: bool,
    /// Counts the top label whatever the threshold, or the exact set for a multi-label model.
    pub accuracy: f64,
    /// The mean F1 of [`Self::labels`].
    pub macro_f1: f64,
    pub micro_f1: f64,
    pub weighted_f1: f64,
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
    evaluate_observed(&Marker::new(classifier, data)?, |_| {})
}

/// Also shows each row to `observe`, so that nothing needs to run the model twice.
pub(crate) fn evaluate_observed(
    marker: &Marker<'_>,
    mut observe: impl FnMut(&Marked<'_>),
) -> Result<Evaluation, EvaluationError> {
    let names = marker.key.names();
    let mut level = LevelTally::new(names.len());
    let mut ranking = RankingTally::new(names.len());
    let mut abstention = AbstentionTally::default();
    let mut parents = ParentTally::new(marker);

    marker.mark_each(|marked| {
        level.add(marked.truth, marked.predicted);
        ranking.add(marked.truth, marked.assessment.probabilities);
        abstention.add(marked.assessment.decide(None).reason, marked.is_right());
        if let Some(parents) = &mut parents {
            parents.add(marked);
        }
        observe(marked);
    })?;

    let Level { accuracy, macro_f1, micro_f1, weighted_f1, labels } = level.finish(names);
    Ok(Evaluation {
        rows: marker.data.len(),
        multi_label: marker.classifier.manifest().labels.head == Head::Sigmoid,
        accuracy,
        macro_f1,
        micro_f1,
        weighted_f1,
        abstention: abstention.finish(),
        ranking: ranking.finish(),
        unseen_labels: marker.key.unseen().iter().map(|&name| name.to_owned()).collect(),
        labels,
        parents: parents.map(ParentTally::finish),
    })
}
