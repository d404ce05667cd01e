//! The true labels of the data, numbered as a model numbers its own.

use intent_data::{LabelledQueries, Row};
use intent_model::{Labels, Taxonomy};

/// The labels of one level: first the model's, in its order, then those that only the data has.
pub(crate) struct AnswerKey<'a> {
    names: Vec<&'a str>,
    known: usize,
    /// For each of the data's labels, an index into `names`.
    indexes: Vec<usize>,
}

impl<'a> AnswerKey<'a> {
    pub fn of_labels(labels: &'a Labels, data: &'a LabelledQueries) -> Self {
        Self::new(&labels.names, trained_names(labels, data).collect())
    }

    /// A label that the model has never seen has no known parent, so it stands for itself.
    pub fn of_parents(
        labels: &'a Labels,
        taxonomy: &'a Taxonomy,
        data: &'a LabelledQueries,
    ) -> Self {
        let parents = trained_names(labels, data).map(|name| match labels.id(name) {
            Some(label) => taxonomy.parents[taxonomy.parent_of[label.index()]].as_str(),
            None => name,
        });
        Self::new(&taxonomy.parents, parents.collect())
    }

    /// `known` is sorted, and `wanted` has a name for each of the data's labels.
    fn new(known: &'a [String], wanted: Vec<&'a str>) -> Self {
        let known: Vec<&str> = known.iter().map(String::as_str).collect();
        let mut unseen = wanted.clone();
        unseen.retain(|name| known.binary_search(name).is_err());
        unseen.sort_unstable();
        unseen.dedup();

        let index_of = |name| match known.binary_search(name) {
            Ok(index) => index,
            Err(_) => known.len() + unseen.partition_point(|other| other < name),
        };
        let indexes = wanted.iter().map(index_of).collect();
        Self { known: known.len(), names: [known, unseen].concat(), indexes }
    }

    pub fn names(&self) -> &[&'a str] {
        &self.names
    }

    /// The labels that the model cannot give, sorted.
    pub fn unseen(&self) -> &[&'a str] {
        &self.names[self.known..]
    }

    /// `label` is an index into the data's label names.
    pub fn index_of(&self, label: usize) -> usize {
        self.indexes[label]
    }

    /// Replaces `truth` with the labels of `row`, sorted and distinct.
    pub fn look_up(&self, row: Row<'_>, truth: &mut Vec<usize>) {
        truth.clear();
        truth.extend(row.labels.iter().map(|&label| self.index_of(label as usize)));
        truth.sort_unstable();
        truth.dedup();
    }
}

/// What the model was trained to call each of the data's labels.
fn trained_names<'a>(
    labels: &'a Labels,
    data: &'a LabelledQueries,
) -> impl Iterator<Item = &'a str> {
    data.label_names().iter().map(|name| labels.trained_name(name))
}
