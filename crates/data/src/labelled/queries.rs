//! Labelled queries in memory: one arena for the text, and each label's name once.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::location::{Location, Source};
use crate::note::Note;

/// Queries with any number of labels each. Two sets are equal if their rows are, wherever those
/// were read from.
#[derive(Clone, Debug, Default)]
pub struct LabelledQueries {
    text: String,
    labels: Vec<u32>,
    entries: Vec<Entry>,
    label_names: Vec<String>,
    sources: Vec<Source>,
    pub(super) notes: Vec<(Location, Note)>,
}

/// One query and its labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<'a> {
    pub text: &'a str,
    /// Sorted, distinct indexes into [`LabelledQueries::label_names`].
    pub labels: &'a [u32],
}

/// A row's text and labels start where those of the row before it end.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    text_end: usize,
    labels_end: usize,
    origin: Origin,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Origin {
    /// An index into the sources.
    pub source: usize,
    pub line: u64,
}

impl LabelledQueries {
    /// Takes texts and labels as they are, with no trimming or splitting.
    pub fn from_rows(
        rows: impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item = impl AsRef<str>>)>,
    ) -> Self {
        let mut builder = Builder::default();
        for (line, (text, labels)) in (1..).zip(rows) {
            builder.push(text.as_ref(), labels, Origin { source: 0, line });
        }
        builder.finish(vec![Source { name: "the data".to_owned(), unit: "row" }], Vec::new())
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
        let end = self.entries[index];
        let start = index.checked_sub(1).map_or_else(Entry::default, |before| self.entries[before]);
        Row {
            text: &self.text[start.text_end..end.text_end],
            labels: &self.labels[start.labels_end..end.labels_end],
        }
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
        let Origin { source, line } = self.entries[index].origin;
        self.sources[source].at(Some(line))
    }

    /// The given rows, in the given order. Labels that fall out of use are dropped, so the indexes
    /// of the others may change.
    pub fn select(&self, rows: &[usize]) -> Self {
        self.rebuild(rows.iter().copied(), |label| label)
    }

    /// The rows that have at least one label.
    pub fn without_unlabelled(&self) -> Self {
        self.rebuild((0..self.len()).filter(|&index| !self.row(index).labels.is_empty()), |label| {
            label
        })
    }

    /// Renames the labels that are keys of `new_names`. Labels that get the same name merge.
    pub fn rename_labels(&self, new_names: &BTreeMap<String, String>) -> Self {
        self.rebuild(0..self.len(), |label| new_names.get(label).map_or(label, String::as_str))
    }

    fn rebuild<'a>(
        &'a self,
        rows: impl Iterator<Item = usize>,
        rename: impl Fn(&'a str) -> &'a str,
    ) -> Self {
        let mut builder = Builder::default();
        for index in rows {
            builder.push(
                self.row(index).text,
                self.labels_of(index).map(&rename),
                self.entries[index].origin,
            );
        }
        builder.finish(self.sources.clone(), self.notes.clone())
    }
}

impl PartialEq for LabelledQueries {
    fn eq(&self, other: &Self) -> bool {
        self.label_names == other.label_names && self.iter().eq(other.iter())
    }
}

/// Numbers labels as they come, and renumbers them in sorted order at the end.
#[derive(Default)]
pub(super) struct Builder {
    queries: LabelledQueries,
    ids: HashMap<String, u32>,
    row_labels: Vec<u32>,
}

impl Builder {
    pub fn push(
        &mut self,
        text: &str,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
        origin: Origin,
    ) {
        for label in labels {
            let id = self.intern(label.as_ref());
            self.row_labels.push(id);
        }
        self.row_labels.sort_unstable();
        self.row_labels.dedup();

        let queries = &mut self.queries;
        queries.text.push_str(text);
        queries.labels.append(&mut self.row_labels);
        queries.entries.push(Entry {
            text_end: queries.text.len(),
            labels_end: queries.labels.len(),
            origin,
        });
    }

    fn intern(&mut self, label: &str) -> u32 {
        if let Some(&id) = self.ids.get(label) {
            return id;
        }
        let id = self.ids.len() as u32;
        self.ids.insert(label.to_owned(), id);
        id
    }

    pub fn finish(self, sources: Vec<Source>, notes: Vec<(Location, Note)>) -> LabelledQueries {
        let mut names: Vec<_> = self.ids.into_iter().collect();
        names.sort_unstable();
        let mut sorted_ids = vec![0; names.len()];
        for (sorted_id, (_, id)) in (0..).zip(&names) {
            sorted_ids[*id as usize] = sorted_id;
        }

        let mut queries = self.queries;
        let mut start = 0;
        for entry in &queries.entries {
            let labels = &mut queries.labels[start..entry.labels_end];
            labels.iter_mut().for_each(|label| *label = sorted_ids[*label as usize]);
            labels.sort_unstable();
            start = entry.labels_end;
        }
        let label_names = names.into_iter().map(|(name, _)| name).collect();
        LabelledQueries { label_names, sources, notes, ..queries }
    }
}
