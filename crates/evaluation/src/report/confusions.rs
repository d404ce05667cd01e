//! Which labels a model mistakes for which.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::marking::{Marked, Marker};

const SHOWN: usize = 15;

pub(super) struct Confusion<'a> {
    /// `None` if the model added a label without missing one.
    pub expected: Option<&'a str>,
    /// `None` if the model missed a label and gave nothing in its place.
    pub predicted: Option<&'a str>,
    pub rows: usize,
    pub example: &'a str,
}

/// Holds only the pairs that occur, since a full matrix grows with the square of the labels.
#[derive(Default)]
pub(super) struct ConfusionTally {
    pairs: BTreeMap<(Option<usize>, Option<usize>), Occurrences>,
}

struct Occurrences {
    rows: usize,
    first_row: usize,
}

impl ConfusionTally {
    /// Pairs each missed label with the most probable label that should not be there.
    pub fn add(&mut self, marked: &Marked<'_>) {
        if marked.is_right() {
            return;
        }
        let intruder = marked.worst_intruder();
        let mut count = |missed| {
            let none_yet = Occurrences { rows: 0, first_row: marked.row };
            self.pairs.entry((missed, intruder)).or_insert(none_yet).rows += 1;
        };
        match marked.missed().next() {
            Some(_) => marked.missed().for_each(|label| count(Some(label))),
            None => count(None),
        }
    }

    pub fn commonest<'a>(self, marker: &Marker<'a>) -> Vec<Confusion<'a>> {
        let mut pairs = Vec::from_iter(self.pairs);
        pairs.sort_by_key(|(_, occurrences)| Reverse(occurrences.rows));
        let name = |label: usize| marker.key.names()[label];
        let confusions = pairs.into_iter().map(|((missed, intruder), occurrences)| Confusion {
            expected: missed.map(name),
            predicted: intruder.map(name),
            rows: occurrences.rows,
            example: marker.data.row(occurrences.first_row).text,
        });
        confusions.take(SHOWN).collect()
    }
}
