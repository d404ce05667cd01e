//! Finds what is legal in labelled data but probably a mistake.

use std::fmt;

use foldhash::{HashMap, HashSet};
use intent_text::normalise;
use rayon::prelude::*;

use super::queries::LabelledQueries;
use crate::excerpt::{Examples, quoted, quoted_list};
use crate::location::Location;
use crate::note::Note;

/// One kind of likely mistake, with a count and the first few cases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// What was left out or guessed in reading a file.
    Reading { file: Location, note: Note },
    /// Queries that appear again with other labels.
    ConflictingDuplicates(Examples),
    /// Labels that differ from an earlier one only in case or spacing.
    SimilarLabels(Examples),
    /// Test rows whose query is also in the training data.
    Overlap(Examples),
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reading { file, note } => write!(f, "{file}: {note}"),
            Self::ConflictingDuplicates(cases) => {
                let subject = cases.counted("query appears", "queries appear");
                write!(f, "{subject} again with other labels: {cases}")
            }
            Self::SimilarLabels(cases) => {
                let subject = cases.counted("label differs", "labels differ");
                write!(f, "{subject} from another only in case or spacing: {cases}")
            }
            Self::Overlap(cases) => {
                let subject = cases.counted("test row is", "test rows are");
                write!(
                    f,
                    "{subject} also in the training data, which flatters the figures: {cases}"
                )
            }
        }
    }
}

/// Gives the readers' notes, then looks for conflicting duplicates and nearly equal labels.
pub fn audit(data: &LabelledQueries) -> Vec<Finding> {
    let notes = data.notes.iter().cloned().map(|(file, note)| Finding::Reading { file, note });
    notes.chain(conflicting_duplicates(data)).chain(similar_labels(data)).collect()
}

/// Looks for rows of `test` whose normalised text is in `train`.
pub fn overlap(train: &LabelledQueries, test: &LabelledQueries) -> Option<Finding> {
    // Only the test rows' texts are kept, since they are the fewer.
    let tested = Vec::from_par_iter(normalised(test));
    let distinct = HashSet::from_iter(&tested);
    let shared: HashSet<_> =
        normalised(train).filter_map(|text| distinct.get(&text).copied()).collect();
    let rows = (0..test.len()).filter(|&row| shared.contains(&tested[row]));
    let cases = Examples::of(rows, |row| {
        format!("{} ({})", quoted(test.row(row).text), test.location(row))
    });
    (cases.count() > 0).then_some(Finding::Overlap(cases))
}

fn normalised(data: &LabelledQueries) -> impl ParallelIterator<Item = String> {
    (0..data.len()).into_par_iter().map(|row| normalise(data.row(row).text))
}

fn conflicting_duplicates(data: &LabelledQueries) -> Option<Finding> {
    let mut reported = HashSet::default();
    let conflicts = data.first_occurrences().enumerate().filter(|&(row, first)| {
        data.label_ids(row) != data.label_ids(first) && reported.insert(first)
    });
    let labelled = |row| match data.row(row).labels {
        [] => format!("unlabelled ({})", data.location(row)),
        _ => format!("{} ({})", quoted_list(data.labels_of(row)), data.location(row)),
    };
    let cases = Examples::of(conflicts, |(row, first)| {
        format!("{} is {} and {}", quoted(data.row(first).text), labelled(first), labelled(row))
    });
    (cases.count() > 0).then_some(Finding::ConflictingDuplicates(cases))
}

fn similar_labels(data: &LabelledQueries) -> Option<Finding> {
    let mut first_rows = vec![0; data.label_names().len()];
    for row in (0..data.len()).rev() {
        data.label_ids(row).iter().for_each(|&label| first_rows[label as usize] = row);
    }
    let mut labels = Vec::from_iter(data.label_names().iter().map(String::as_str).zip(first_rows));
    labels.sort_by_key(|&(_, row)| row);

    let mut spellings = HashMap::default();
    let pairs = labels.into_iter().filter_map(|label| {
        let earlier =
            *spellings.entry(normalise(label.0).replace([' ', '_', '-'], "")).or_insert(label);
        (earlier != label).then_some([earlier, label])
    });
    let cases = Examples::of(pairs, |pair| {
        pair.map(|(label, row)| format!("{} ({})", quoted(label), data.location(row))).join(" and ")
    });
    (cases.count() > 0).then_some(Finding::SimilarLabels(cases))
}
