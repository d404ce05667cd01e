//! Finds what is legal in labelled data but probably a mistake.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::{HashMap, HashSet};
use intent_text::normalise;

use super::duplicates::first_occurrences;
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
    let trained: HashSet<_> = train.iter().map(|row| normalise(row.text)).collect();
    let rows = (0..test.len()).filter(|&row| trained.contains(&normalise(test.row(row).text)));
    let cases = Examples::of(rows, |row| {
        format!("{} ({})", quoted(test.row(row).text), test.location(row))
    });
    (cases.count() > 0).then_some(Finding::Overlap(cases))
}

fn conflicting_duplicates(data: &LabelledQueries) -> Option<Finding> {
    let mut reported = HashSet::default();
    let conflicts = first_occurrences(data).into_iter().enumerate().filter(|&(row, first)| {
        data.row(row).labels != data.row(first).labels && reported.insert(first)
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
    let mut first_rows = BTreeMap::new();
    for row in 0..data.len() {
        for label in data.labels_of(row) {
            first_rows.entry(label).or_insert(row);
        }
    }
    let mut labels: Vec<_> = first_rows.into_iter().collect();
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
