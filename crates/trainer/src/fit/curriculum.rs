//! What one epoch is made of: the user's rows, and rows made up afresh.

use intent_model::Head;

use super::epoch::Epoch;
use super::gibberish::gibberish;
use super::misspell::misspell;
use super::randomness::{Purpose, Randomness};
use crate::Settings;
use crate::prepare::{Examples, Prepared, Target};

/// The user's labelled queries are repeated to make up at least one in this many lessons.
const LESSONS_A_REAL_QUERY: usize = 6;

pub struct Curriculum<'a> {
    prepared: &'a Prepared<'a>,
    misspelling: f64,
    batch_size: usize,
    /// How many training rows are learnt from their labels.
    labelled: usize,
    /// Indexes of the teacher's lessons.
    lessons: Vec<usize>,
    joined_pairs: usize,
    gibberish: usize,
}

impl<'a> Curriculum<'a> {
    pub fn new(prepared: &'a Prepared<'a>, settings: &Settings) -> Self {
        let (mut labelled, mut lessons) = (prepared.training.len(), Vec::new());
        if let Some(taught) = prepared.lessons {
            let repeats =
                (taught.queries.len() / LESSONS_A_REAL_QUERY).saturating_sub(taught.labelled);
            lessons.extend(
                (0..taught.queries.len()).chain((0..taught.labelled).cycle().take(repeats)),
            );
            if prepared.is_wholly_taught() {
                labelled = 0;
            }
        }
        let joined_pairs = match prepared.manifest.labels.head {
            Head::Sigmoid => (settings.joined_rows * prepared.training.len() as f64) as usize,
            Head::Softmax => 0,
        };
        let gibberish = (settings.gibberish * (labelled + lessons.len()) as f64).ceil() as usize;
        Self {
            prepared,
            misspelling: settings.misspelling,
            batch_size: settings.batch_size,
            labelled,
            lessons,
            joined_pairs,
            gibberish,
        }
    }

    pub fn rows_an_epoch(&self) -> usize {
        self.labelled + self.lessons.len() + self.joined_pairs + self.gibberish
    }

    pub fn epoch(&self, randomness: Randomness) -> Epoch<'a> {
        let (training, made_up) = (&self.prepared.training, self.make_up(randomness));
        Epoch::new(training, self.labelled, made_up, self.joined_pairs, self.batch_size, randomness)
    }

    /// The lessons, then the gibberish.
    fn make_up(&self, randomness: Randomness) -> Examples {
        let Prepared { encoder, manifest, alphabet, lessons: taught, .. } = self.prepared;
        let queries = taught.map_or(&[][..], |taught| &taught.queries);
        let (lessons, misspelling) = (&self.lessons, self.misspelling);
        let no_intent = Vec::from_iter(manifest.labels.out_of_scope.map(Some));

        Examples::encode(encoder, lessons.len() + self.gibberish, |rows, writer| {
            let rng = &mut randomness.generator(Purpose::MadeUpRows, rows.start);
            for row in rows {
                match lessons.get(row) {
                    // Only the student sees the slips, so it learns to answer as if there were none.
                    Some(&lesson) => writer.push(
                        &misspell(&queries[lesson], misspelling, rng),
                        Target::Lesson(lesson),
                    ),
                    None => writer.push(&gibberish(alphabet, rng), Target::Labels(&no_intent)),
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use intent_data::{LabelledQueries, WordVectors};
    use tch::Tensor;

    use super::*;
    use crate::distil::Lessons;
    use crate::prepare::{Rows, manifest, prepare};
    use crate::{Architecture, DEFAULT_PRESET, Recipe};

    /// The label of each row of an epoch that has one, if a teacher answered `answered` of three.
    fn labels_learnt(answered: usize) -> Vec<usize> {
        let data =
            LabelledQueries::from_rows(["music", "time", "weather"].map(|name| (name, [name])));
        let architecture = Architecture::find_taught(DEFAULT_PRESET).unwrap();
        let recipe = Recipe::default();
        let lessons = Lessons {
            vectors: WordVectors::from_rows(2, [("time", &[1.0, 0.0][..])].into_iter()),
            queries: data.iter().take(answered).map(|row| row.text.into()).collect(),
            labelled: answered,
            logits: Tensor::new(),
            embeddings: Tensor::new(),
        };
        let manifest = manifest(&architecture, &recipe, &data).unwrap();
        let rows = Rows { training: &data, validation: &LabelledQueries::default() };
        let prepared =
            prepare(&architecture, manifest, &recipe, Some(&lessons), rows, &mut |_| {}).unwrap();

        let curriculum = Curriculum::new(&prepared, &architecture.training);
        let epoch = curriculum.epoch(Randomness { seed: 0, epoch: 0 });
        let queries = Vec::from_iter((0..epoch.batch_count()).flat_map(|index| epoch.batch(index)));
        assert_eq!(queries.iter().filter_map(|query| query.first.lesson()).count(), answered);
        let labels = queries.iter().flat_map(|query| query.first.labels());
        let mut labels = Vec::from_iter(labels.map(|label| label.index()));
        labels.sort_unstable();
        labels
    }

    #[test]
    fn every_row_is_learnt_from_its_label_unless_the_teacher_answered_them_all() {
        assert_eq!(labels_learnt(2), [0, 1, 2]);
        assert!(labels_learnt(3).is_empty());
    }
}
