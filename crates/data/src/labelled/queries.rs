//! Labelled queries in memory. A row is two numbers: its text, and its set of labels.

use std::sync::Arc;

use super::label_sets::LabelSets;
use super::texts::{TextId, Texts};
use crate::location::{Location, Source};
use crate::note::Note;

/// Queries with any number of labels each. Two sets are equal if their rows are, wherever those
/// were read from. Copies and selections share their text.
#[derive(Clone, Debug, Default)]
pub struct LabelledQueries {
    texts: Arc<Texts>,
    entries: Vec<Entry>,
    label_sets: Vec<Vec<u32>>,
    label_names: Vec<String>,
    pub(super) notes: Vec<(Location, Note)>,
}

/// One query and its labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<'a> {
    pub text: &'a str,
    /// Sorted, distinct indexes into [`LabelledQueries::label_names`].
    pub labels: &'a [u32],
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    text: TextId,
    label_set: u32,
}

impl LabelledQueries {
    /// Takes texts and labels as they are, with no trimming or splitting.
    pub fn from_rows(
        rows: impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item = impl AsRef<str>>)>,
    ) -> Self {
        let mut builder = Builder::default();
        for (line, (text, labels)) in (1..).zip(rows) {
            builder.push(text.as_ref(), labels, line);
        }
        builder.end_source(Source { name: "the data".to_owned(), unit: "row" }, Vec::new());
        builder.finish()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The labels that some row has, sorted.
    pub fn label_names(&self) -> &[String] {
        &self.label_names
    }

    /// Panics if `index` is out of range, as a slice does.
    pub fn row(&self, index: usize) -> Row<'_> {
        Row { text: self.texts.get(self.entries[index].text), labels: self.label_ids(index) }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|index| self.row(index))
    }

    /// The names of a row's labels, sorted.
    pub fn labels_of(&self, index: usize) -> impl Iterator<Item = &str> {
        self.row(index).labels.iter().map(|&label| self.label_names[label as usize].as_str())
    }

    /// The file and line that a row was read from.
    pub fn location(&self, index: usize) -> Location {
        self.texts.location(self.entries[index].text)
    }

    /// The given rows, in the given order. Labels that fall out of use are dropped, so the indexes
    /// of the others may change.
    pub fn select(&self, rows: &[usize]) -> Self {
        let (mut sets, mut new_ids) = (LabelSets::default(), vec![None; self.label_sets.len()]);
        let entries = Vec::from_iter(rows.iter().map(|&index| {
            let Entry { text, label_set } = self.entries[index];
            let new_id = || sets.id(self.labels_of(index));
            Entry { text, label_set: *new_ids[label_set as usize].get_or_insert_with(new_id) }
        }));
        let (label_names, label_sets) = sets.finish();
        Self {
            texts: self.texts.clone(),
            entries,
            label_sets,
            label_names,
            notes: self.notes.clone(),
        }
    }

    /// The rows that have at least one label.
    pub fn without_unlabelled(&self) -> Self {
        self.select(&Vec::from_iter((0..self.len()).filter(|&row| !self.label_ids(row).is_empty())))
    }

    /// For each row, the first row with the same normalised text, which may be itself.
    pub(super) fn first_occurrences(&self) -> impl Iterator<Item = usize> {
        const UNSEEN: usize = usize::MAX;
        let originals = self.texts.originals();
        let mut first_rows = vec![UNSEEN; originals.len()];
        self.entries.iter().enumerate().map(move |(row, entry)| {
            let first = &mut first_rows[originals[entry.text as usize] as usize];
            *first = row.min(*first);
            *first
        })
    }

    /// As in [`Self::row`], without the cost of finding the text.
    pub(super) fn label_ids(&self, index: usize) -> &[u32] {
        &self.label_sets[self.entries[index].label_set as usize]
    }
}

impl PartialEq for LabelledQueries {
    fn eq(&self, other: &Self) -> bool {
        self.label_names == other.label_names && self.iter().eq(other.iter())
    }
}

#[derive(Default)]
pub(super) struct Builder {
    texts: Texts,
    entries: Vec<Entry>,
    label_sets: LabelSets,
    notes: Vec<(Location, Note)>,
}

impl Builder {
    pub const MAX_ROWS: usize = TextId::MAX as usize;

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn push(
        &mut self,
        text: &str,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
        line: u64,
    ) {
        let label_set = self.label_sets.id(labels);
        self.entries.push(Entry { text: self.texts.len() as TextId, label_set });
        self.texts.push(text, line);
    }

    /// Names the source of the rows pushed since the last call.
    pub fn end_source(&mut self, source: Source, notes: Vec<Note>) {
        self.notes.extend(notes.into_iter().map(|note| (source.at(None), note)));
        self.texts.end_source(source);
    }

    pub fn finish(self) -> LabelledQueries {
        let Self { texts, entries, label_sets, notes } = self;
        let (label_names, label_sets) = label_sets.finish();
        LabelledQueries { texts: texts.into(), entries, label_sets, label_names, notes }
    }
}
