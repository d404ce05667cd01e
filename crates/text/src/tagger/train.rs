//! Trains a tagger: a perceptron with a margin and feature dropout, averaged over all its steps.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::{
    Label, MAX_LABELS, Tagger, TaggerKind, best, corpus::AlignedSentence, features::Sentence,
};
use crate::TextError;

// Chosen by five-fold cross-validation on the development set of the English Web Treebank, where
// accuracy is flat around these values.

/// How far the true label must lead, in unit updates, before a piece stops teaching anything.
const MARGIN: i32 = 30;
/// Hiding features at random makes affixes and context learn what the word alone would have
/// settled, and unseen words depend on them.
const DROPOUT: f64 = 0.3;
/// Weights smaller than this, once scaled to `i8`, are dropped. That nearly halves the file, for
/// about a tenth of a point of accuracy.
const SMALLEST_WEIGHT: f64 = 5.0;

impl Tagger {
    /// Learns from sentences of `(word, tag)` pairs, normalised and segmented as queries will be.
    /// About 12 epochs are enough. The same arguments give the same tagger.
    pub fn train(
        kind: TaggerKind,
        sentences: &[Vec<(String, String)>],
        epochs: usize,
        seed: u64,
    ) -> Result<Self, TextError> {
        let corpus: Vec<_> =
            sentences.iter().map(|words| AlignedSentence::new(kind, words)).collect();
        let labels: BTreeSet<_> = corpus.iter().flat_map(|aligned| &aligned.tags).collect();
        let labels: Vec<String> = labels.into_iter().cloned().collect();
        check(labels.len(), epochs).map_err(TextError::Corpus)?;

        let label_of = |tag: &String| labels.partition_point(|label| label < tag) as Label;
        let mut examples: Vec<(_, Vec<_>)> = corpus
            .iter()
            .map(|aligned| (&aligned.sentence, aligned.tags.iter().map(label_of).collect()))
            .collect();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut perceptron = Perceptron { scores: vec![0; labels.len()], ..Perceptron::default() };
        for _ in 0..epochs {
            examples.shuffle(&mut random);
            for (sentence, truth) in &examples {
                perceptron.learn(sentence, truth, &mut random);
            }
        }
        Ok(Self { kind, labels, weights: perceptron.into_averaged_weights() })
    }
}

fn check(label_count: usize, epochs: usize) -> Result<(), String> {
    match (label_count, epochs) {
        (0, _) => Err("there are no tagged words".to_owned()),
        (_, 0) => Err("it needs at least one epoch".to_owned()),
        (1..=MAX_LABELS, _) => Ok(()),
        _ => Err(format!(
            "there are {label_count} different tags, and the limit is {MAX_LABELS}; check that the last column holds the tags"
        )),
    }
}

#[derive(Default)]
struct Perceptron {
    weights: foldhash::HashMap<u32, Vec<Weight>>,
    steps: i64,
    scores: Vec<i32>,
}

struct Weight {
    label: Label,
    value: i32,
    /// The sum of each update times its step, which yields the average without a running total.
    timed_updates: i64,
}

impl Perceptron {
    fn learn(&mut self, sentence: &Sentence, truth: &[Label], random: &mut impl Rng) {
        // Later pieces see the labels that were predicted, mistakes and all, as they will in use.
        let mut predicted = Vec::with_capacity(truth.len());
        let mut features = Vec::new();
        for &right in truth {
            self.steps += 1;
            features.clear();
            features.extend(sentence.features(&predicted));
            self.score(&features);
            predicted.push(best(&self.scores));

            features.retain(|_| !random.random_bool(DROPOUT));
            self.score(&features);
            self.scores[usize::from(right)] -= MARGIN;
            let rival = best(&self.scores);
            if rival != right {
                for &feature in &features {
                    self.update(feature, right, 1);
                    self.update(feature, rival, -1);
                }
            }
        }
    }

    fn score(&mut self, features: &[u32]) {
        self.scores.fill(0);
        for weight in features.iter().filter_map(|feature| self.weights.get(feature)).flatten() {
            self.scores[usize::from(weight.label)] += weight.value;
        }
    }

    fn update(&mut self, feature: u32, label: Label, change: i32) {
        let row = self.weights.entry(feature).or_default();
        let at = row.binary_search_by_key(&label, |weight| weight.label).unwrap_or_else(|at| {
            row.insert(at, Weight { label, value: 0, timed_updates: 0 });
            at
        });
        row[at].value += change;
        row[at].timed_updates += i64::from(change) * self.steps;
    }

    /// The averages, scaled to fill `i8` and pruned.
    fn into_averaged_weights(self) -> foldhash::HashMap<u32, Box<[(Label, i8)]>> {
        let average = |weight: &Weight| {
            f64::from(weight.value) - weight.timed_updates as f64 / self.steps as f64
        };
        let averages = self.weights.values().flatten().map(average);
        let scale = f64::from(i8::MAX) / averages.map(f64::abs).fold(1.0, f64::max);
        let quantise = |weight: &Weight| {
            let scaled = average(weight) * scale;
            (scaled.abs() >= SMALLEST_WEIGHT).then_some((weight.label, scaled.round() as i8))
        };
        self.weights
            .iter()
            .map(|(&feature, row)| (feature, row.iter().filter_map(quantise).collect::<Box<[_]>>()))
            .filter(|(_, row)| !row.is_empty())
            .collect()
    }
}
