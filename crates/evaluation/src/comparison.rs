//! Two models on the same data: how each figure moved, and which queries moved it.

use intent_classifier::Classifier;
use intent_data::LabelledQueries;
use serde::{Serialize, Serializer};

use crate::evaluation::evaluate_observed;
use crate::marking::{Marked, Marker};
use crate::{Conditions, Evaluation, EvaluationError, Figure};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison<'a> {
    /// Every figure that both models have.
    #[serde(serialize_with = "by_figure")]
    pub changes: Vec<Change>,
    #[serde(flatten)]
    pub flips: Flips<'a>,
    pub old: Evaluation,
    pub new: Evaluation,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Change {
    #[serde(skip)]
    pub figure: Figure,
    pub old: f64,
    pub new: f64,
    /// New less old.
    pub difference: f64,
}

/// Each list is in the order of the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Flips<'a> {
    /// Wrong before, and right now.
    pub fixed: Vec<Flip<'a>>,
    /// Right before, and wrong now.
    pub broken: Vec<Flip<'a>>,
    /// Wrong both times, in different ways.
    pub still_wrong: Vec<Flip<'a>>,
}

/// One row, with the labels that the data and each model give it, sorted by name.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Flip<'a> {
    pub query: &'a str,
    pub location: String,
    pub expected: Vec<&'a str>,
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
}

/// The models may have different labels: answers are matched by name, and each model is marked
/// just as [`crate::evaluate_under`] marks it alone.
pub fn compare<'a>(
    old: &'a Classifier,
    new: &'a Classifier,
    data: &'a LabelledQueries,
    conditions: &Conditions,
) -> Result<Comparison<'a>, EvaluationError> {
    let marker = |classifier| Marker::new(classifier, data, conditions);
    let (old_marker, new_marker) = (marker(old)?, marker(new)?);

    let mut old_answers = Vec::with_capacity(data.len());
    let old = evaluate_observed(&old_marker, |marked| {
        old_answers.push(Answer::of(&old_marker, marked));
    })?;

    let mut flips = Flips::default();
    let new = evaluate_observed(&new_marker, |marked| {
        flips.add(data, marked.row, &old_answers[marked.row], &Answer::of(&new_marker, marked));
    })?;

    Ok(Comparison { changes: changes(&old, &new), flips, old, new })
}

struct Answer<'a> {
    labels: Box<[&'a str]>,
    is_right: bool,
}

impl<'a> Answer<'a> {
    fn of(marker: &Marker<'a>, marked: &Marked<'_>) -> Self {
        let labels = marked.predicted.iter().map(|&label| marker.key.names()[label]).collect();
        Self { labels, is_right: marked.is_right() }
    }
}

impl<'a> Flips<'a> {
    fn add(&mut self, data: &'a LabelledQueries, row: usize, old: &Answer<'a>, new: &Answer<'a>) {
        let list = match (old.is_right, new.is_right) {
            (false, true) => &mut self.fixed,
            (true, false) => &mut self.broken,
            (false, false) if old.labels != new.labels => &mut self.still_wrong,
            _ => return,
        };
        list.push(Flip {
            query: data.row(row).text,
            location: data.location(row).to_string(),
            expected: data.labels_of(row).collect(),
            old: old.labels.to_vec(),
            new: new.labels.to_vec(),
        });
    }
}

fn changes(old: &Evaluation, new: &Evaluation) -> Vec<Change> {
    let new_figures = new.figures();
    let change = |(figure, old)| {
        let &(_, new) = new_figures.iter().find(|(other, _)| *other == figure)?;
        Some(Change { figure, old, new, difference: new - old })
    };
    old.figures().into_iter().filter_map(change).collect()
}

fn by_figure<S: Serializer>(changes: &[Change], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(changes.iter().map(|change| (change.figure.key(), change)))
}
