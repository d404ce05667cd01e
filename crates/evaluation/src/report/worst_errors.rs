//! The wrong answers that a model was surest of.

use intent_data::Location;
use intent_model::Head;

use crate::marking::{Marked, Marker};

const SHOWN: usize = 25;

pub(super) struct WrongAnswer<'a> {
    pub query: &'a str,
    pub location: Location,
    pub expected: Vec<Weighed<'a>>,
    pub predicted: Vec<Weighed<'a>>,
    certainty: f32,
}

pub(super) struct Weighed<'a> {
    pub label: &'a str,
    pub probability: f64,
}

pub(super) struct WorstErrors<'m, 'a> {
    marker: &'m Marker<'a>,
    /// Worst first.
    kept: Vec<WrongAnswer<'a>>,
}

impl<'m, 'a> WorstErrors<'m, 'a> {
    pub fn new(marker: &'m Marker<'a>) -> Self {
        Self { marker, kept: Vec::new() }
    }

    pub fn add(&mut self, marked: &Marked<'_>) {
        // An unseen label or a blank query leaves the model no way to be right. The page names
        // those elsewhere, and here they would crowd out every error that has something to teach.
        let known = marked.assessment.probabilities.len();
        if marked.is_right() || marked.truth.iter().any(|&label| label >= known) {
            return;
        }
        let certainty = self.certainty(marked);
        let place = self.kept.partition_point(|kept| kept.certainty >= certainty);
        let query = self.marker.data.row(marked.row).text;
        if place == SHOWN || self.kept.iter().any(|kept| kept.query == query) {
            return;
        }
        let wrong = WrongAnswer {
            query,
            location: self.marker.data.location(marked.row),
            expected: self.weigh(marked.truth, marked),
            predicted: self.weigh(marked.predicted, marked),
            certainty,
        };
        self.kept.insert(place, wrong);
        self.kept.truncate(SHOWN);
    }

    pub fn finish(self) -> Vec<WrongAnswer<'a>> {
        self.kept
    }

    /// The probability that the model gave to its surest wrong claim. A multi-label model also
    /// claims that each label it leaves out is false.
    fn certainty(&self, marked: &Marked<'_>) -> f32 {
        let intrusion = marked.worst_intruder().map_or(0.0, |label| marked.probability(label));
        match self.marker.classifier.manifest().labels.head {
            Head::Softmax => intrusion,
            Head::Sigmoid => {
                let denials = marked.missed().map(|label| 1.0 - marked.probability(label));
                denials.fold(intrusion, f32::max)
            }
        }
    }

    fn weigh(&self, labels: &[usize], marked: &Marked<'_>) -> Vec<Weighed<'a>> {
        let weigh = |&label: &usize| Weighed {
            label: self.marker.key.names()[label],
            probability: marked.probability(label).into(),
        };
        labels.iter().map(weigh).collect()
    }
}
