//! The same figures at the upper level of a taxonomy.

use intent_classifier::ranked;
use intent_data::LabelledQueries;
use intent_model::{Head, Taxonomy};

use crate::answer_key::AnswerKey;
use crate::f1::{Level, LevelTally};
use crate::marking::{Marked, Marker};

pub(crate) struct ParentTally<'a> {
    data: &'a LabelledQueries,
    head: Head,
    taxonomy: &'a Taxonomy,
    key: AnswerKey<'a>,
    tally: LevelTally,
    /// Scratch for one row's true parents.
    truth: Vec<usize>,
}

impl<'a> ParentTally<'a> {
    /// `None` for a model with no taxonomy.
    pub fn new(marker: &Marker<'a>) -> Option<Self> {
        let (labels, data) = (&marker.classifier.manifest().labels, marker.data);
        let taxonomy = labels.taxonomy.as_ref()?;
        let key = AnswerKey::of_parents(labels, taxonomy, data);
        let tally = LevelTally::new(key.names().len());
        Some(Self { data, head: labels.head, taxonomy, key, tally, truth: Vec::new() })
    }

    pub fn add(&mut self, marked: &Marked<'_>) {
        let mut predicted = match self.head {
            // Not the top label's parent: several likely siblings can outweigh it.
            Head::Softmax => ranked(&marked.assessment.parent_probabilities(), 1),
            // A parent is as probable as its likeliest label, and only labels have thresholds.
            Head::Sigmoid => {
                marked.predicted.iter().map(|&label| self.taxonomy.parent_of[label]).collect()
            }
        };
        predicted.sort_unstable();
        predicted.dedup();
        self.key.look_up(self.data.row(marked.row), &mut self.truth);
        self.tally.add(&self.truth, &predicted);
    }

    pub fn finish(self) -> Level {
        self.tally.finish(self.key.names())
    }
}
