//! Seeded, stratified splits that keep every copy of a text on one side.
//!
//! Texts are placed in the order of their rarest label, so that rare labels get their share before
//! the common labels that come with them have used up theirs. This is a one-pass form of iterative
//! stratification, and with one label a text it is plain stratification.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::duplicates::first_occurrences;
use super::queries::LabelledQueries;
use crate::error::DataError;

/// A label with fewer distinct texts needs all of them to learn from.
const MIN_TEXTS_TO_HOLD_OUT: usize = 5;

/// Row indexes in ascending order. Every row is on exactly one side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// Holds out about `share` of each label's distinct texts. Every label keeps a training row, and
/// rare labels give nothing, so tiny data may hold out nothing at all.
pub fn validation_split(data: &LabelledQueries, share: f64, seed: u64) -> Split {
    let texts = Texts::new(data);
    let mut given = vec![0; texts.label_counts.len()];
    let mut is_held_out = vec![false; data.len()];
    for (rarest, text) in texts.rarest_label_first(seed) {
        let quota = (texts.label_counts[rarest] as f64 * share).round() as usize;
        let can_give = |&label: &usize| {
            let count = texts.label_counts[label];
            count >= MIN_TEXTS_TO_HOLD_OUT && given[label] + 1 < count
        };
        if given[rarest] < quota && texts.labels[text].iter().all(can_give) {
            is_held_out[text] = true;
            texts.labels[text].iter().for_each(|&label| given[label] += 1);
        }
    }
    texts.split(|text| is_held_out[text])
}

/// Makes `k` splits that hold out each row once, and spread each label evenly. None is empty.
pub fn stratified_folds(
    data: &LabelledQueries,
    k: usize,
    seed: u64,
) -> Result<Vec<Split>, DataError> {
    let texts = Texts::new(data);
    let order = texts.rarest_label_first(seed);
    if k < 2 || k > order.len() {
        return Err(DataError::Folds { folds: k, texts: order.len() });
    }
    let mut label_counts = vec![vec![0_usize; texts.label_counts.len()]; k];
    let mut sizes = vec![0_usize; k];
    let mut fold_of = vec![0; data.len()];
    for (rarest, text) in order {
        let fold =
            (0..k).min_by_key(|&fold| (label_counts[fold][rarest], sizes[fold])).unwrap_or(0);
        fold_of[text] = fold;
        sizes[fold] += 1;
        texts.labels[text].iter().for_each(|&label| label_counts[fold][label] += 1);
    }
    Ok((0..k).map(|fold| texts.split(|text| fold_of[text] == fold)).collect())
}

/// The distinct texts, each known by the index of its first row.
struct Texts {
    text_of_row: Vec<usize>,
    /// The labels of all copies of each text, where "no label" counts as one more label. Empty at
    /// the index of a later copy.
    labels: Vec<Vec<usize>>,
    /// How many texts have each label.
    label_counts: Vec<usize>,
}

impl Texts {
    fn new(data: &LabelledQueries) -> Self {
        let text_of_row = first_occurrences(data);
        let no_label = data.label_names().len();
        let mut labels = vec![Vec::new(); data.len()];
        for (row, &text) in data.iter().zip(&text_of_row) {
            labels[text].extend(row.labels.iter().map(|&label| label as usize));
            labels[text].extend(row.labels.is_empty().then_some(no_label));
        }
        let mut label_counts = vec![0; no_label + 1];
        for labels in &mut labels {
            labels.sort_unstable();
            labels.dedup();
            labels.iter().for_each(|&label| label_counts[label] += 1);
        }
        Self { text_of_row, labels, label_counts }
    }

    /// Each text after its rarest label: rarer labels first, and shuffled within a label.
    fn rarest_label_first(&self, seed: u64) -> Vec<(usize, usize)> {
        let mut strata = vec![Vec::new(); self.label_counts.len()];
        for (text, labels) in self.labels.iter().enumerate() {
            if let Some(&rarest) = labels.iter().min_by_key(|&&label| self.label_counts[label]) {
                strata[rarest].push((rarest, text));
            }
        }
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        strata.iter_mut().for_each(|stratum| stratum.shuffle(&mut rng));
        strata.sort_by_key(|stratum| stratum.first().map(|&(label, _)| self.label_counts[label]));
        strata.concat()
    }

    fn split(&self, is_held_out: impl Fn(usize) -> bool) -> Split {
        let rows = 0..self.text_of_row.len();
        let (held_out, train) = rows.partition(|&row| is_held_out(self.text_of_row[row]));
        Split { train, held_out }
    }
}
