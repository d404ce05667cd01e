//! Groups the rows that a model cannot tell apart, because their text normalises to the same.

use foldhash::HashMap;
use intent_text::normalise;

use super::queries::LabelledQueries;

/// For each row, the first row with the same normalised text, which may be itself.
pub(super) fn first_occurrences(data: &LabelledQueries) -> Vec<usize> {
    let mut first = HashMap::default();
    data.iter()
        .enumerate()
        .map(|(index, row)| *first.entry(normalise(row.text)).or_insert(index))
        .collect()
}
