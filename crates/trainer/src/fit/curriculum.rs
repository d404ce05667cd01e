//! What one epoch is made of: the user's rows, and rows made up afresh.

use intent_model::{Features, Head};
use intent_text::Tokens;
use rand::Rng;

use super::gibberish::gibberish;
use super::misspell::misspell;
use crate::Settings;
use crate::prepare::{Example, Prepared, Target};

/// The user's labelled queries are repeated to make up at least one in this many lessons.
const LESSONS_A_REAL_QUERY: usize = 6;

pub struct Curriculum<'a> {
    prepared: &'a Prepared<'a>,
    misspelling: f64,
    /// The rows that are learnt from their labels.
    pub labelled: &'a [Example],
    /// Indexes of the teacher's lessons.
    lessons: Vec<usize>,
    joined_pairs: usize,
    gibberish: usize,
}

impl<'a> Curriculum<'a> {
    pub fn new(prepared: &'a Prepared<'a>, settings: &Settings) -> Self {
        let (mut labelled, mut lessons) = (&prepared.training[..], Vec::new());
        if let Some(taught) = prepared.lessons {
            let repeats =
                (taught.queries.len() / LESSONS_A_REAL_QUERY).saturating_sub(taught.labelled);
            lessons.extend(
                (0..taught.queries.len()).chain((0..taught.labelled).cycle().take(repeats)),
            );
            // Labels are still needed for data too large for the teacher to have answered it all.
            if taught.labelled >= labelled.len() {
                labelled = &[];
            }
        }
        let joined_pairs = match prepared.manifest.labels.head {
            Head::Sigmoid => (settings.joined_rows * prepared.training.len() as f64) as usize,
            Head::Softmax => 0,
        };
        let gibberish =
            (settings.gibberish * (labelled.len() + lessons.len()) as f64).ceil() as usize;
        Self {
            prepared,
            misspelling: settings.misspelling,
            labelled,
            lessons,
            joined_pairs,
            gibberish,
        }
    }

    pub fn rows_an_epoch(&self) -> usize {
        self.labelled.len() + self.lessons.len() + self.joined_pairs + self.gibberish
    }

    /// The rows of one epoch, besides [`Self::labelled`].
    pub fn make_up(&self, rng: &mut impl Rng) -> Vec<Example> {
        let Prepared { encoder, manifest, training, alphabet, lessons, .. } = self.prepared;
        let mut tokens = Tokens::default();
        let mut encode = |text: &str, target| {
            let mut features = Features::default();
            encoder.pipeline().tokenize(text, &mut tokens);
            encoder.encode(&tokens, &mut features);
            (!features.is_empty()).then_some(Example { features, target })
        };
        let mut examples = Vec::with_capacity(self.rows_an_epoch() - self.labelled.len());

        // Only the student sees the slips, so it learns to answer as if there were none.
        for (taught, &lesson) in lessons
            .iter()
            .flat_map(|taught| self.lessons.iter().map(move |lesson| (taught, lesson)))
        {
            examples.extend(encode(
                &misspell(&taught.queries[lesson], self.misspelling, rng),
                Target::Lesson(lesson),
            ));
        }
        // Random pairs teach that a label does not depend on those that it happens to come with.
        for _ in 0..self.joined_pairs {
            let mut any = || &training[rng.random_range(0..training.len())];
            examples.push(any().followed_by(any()));
        }
        for _ in 0..self.gibberish {
            let labels = manifest.labels.out_of_scope.into_iter().collect();
            examples.extend(encode(
                &gibberish(alphabet, rng),
                Target::Labels { labels, has_unseen: false },
            ));
        }
        examples
    }
}
