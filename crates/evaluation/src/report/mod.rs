//! One self-contained HTML page about a model. Its markup is in `templates/`, where every value
//! is escaped.

mod chart;
mod confusions;
mod curves;
mod slices;
mod threshold_charts;
mod worst_errors;

use askama::Template;
use intent_classifier::Classifier;
use intent_data::LabelledQueries;
use intent_model::TrainingRecord;

use self::chart::Chart;
use self::confusions::{Confusion, ConfusionTally};
use self::slices::Slices;
use self::worst_errors::{WorstErrors, WrongAnswer};
use crate::display::{Excerpt, Grouped, Percent};
use crate::evaluation::evaluate_observed;
use crate::marking::Marker;
use crate::{Conditions, Evaluation, EvaluationError, LabelFigures};

/// What the page says it is about.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub model: String,
    pub data: String,
    /// Reasons to doubt the figures, shown above them.
    pub warnings: Vec<String>,
}

/// An evaluation, and where the model fails. Displays as the page.
#[derive(Template)]
#[template(path = "report.html")]
pub struct Report<'a> {
    pub evaluation: Evaluation,
    subject: Subject,
    training: &'a TrainingRecord,
    learning_curves: Vec<Chart>,
    threshold_charts: Vec<Chart>,
    confusions: Vec<Confusion<'a>>,
    worst_errors: Vec<WrongAnswer<'a>>,
    by_length: Slices,
    /// `None` if the model has no vocabulary of words.
    by_unknown_words: Option<Slices>,
}

impl<'a> Report<'a> {
    /// Evaluates as [`crate::evaluate_under`] does, in the same single pass.
    pub fn new(
        classifier: &'a Classifier,
        data: &'a LabelledQueries,
        conditions: &Conditions,
        subject: Subject,
    ) -> Result<Self, EvaluationError> {
        let manifest = classifier.manifest();
        let marker = Marker::new(classifier, data, conditions)?;
        let mut confusions = ConfusionTally::default();
        let mut worst_errors = WorstErrors::new(&marker);
        let mut by_length = Slices::by_length();
        let mut by_unknown_words = Slices::by_unknown_words();

        let evaluation = evaluate_observed(&marker, |marked| {
            confusions.add(marked);
            worst_errors.add(marked);
            by_length.add(marked);
            by_unknown_words.add(marked);
        })?;

        Ok(Self {
            threshold_charts: threshold_charts::charts(&evaluation),
            evaluation,
            subject,
            training: &manifest.training,
            learning_curves: curves::charts(&manifest.training),
            confusions: confusions.commonest(&marker),
            worst_errors: worst_errors.finish(),
            by_length,
            by_unknown_words: manifest.network.reads_words().then_some(by_unknown_words),
        })
    }
}
