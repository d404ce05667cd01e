//! Seeded, stratified splits that keep every copy of a text on one side.
//!
//! Texts are placed in the order of their rarest label, so that rare labels get their share before
//! the common labels that come with them have used up theirs. This is a one-pass form of iterative
//! stratification, and with one label a text it is plain stratification.

use foldhash::HashMap;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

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
    let texts = DistinctTexts::new(data);
    let mut given = vec![0; texts.label_counts.len()];
    let mut is_held_out = vec![false; data.len()];
    for (rarest, text) in texts.rarest_label_first(seed) {
        let quota = (texts.label_counts[rarest] as f64 * share).round() as usize;
        let can_give = |label: usize| {
            let count = texts.label_counts[label];
            count >= MIN_TEXTS_TO_HOLD_OUT && given[label] + 1 < count
        };
        if given[rarest] < quota && texts.labels(text).all(can_give) {
            is_held_out[text] = true;
            texts.labels(text).for_each(|label| given[label] += 1);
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
    let texts = DistinctTexts::new(data);
    let order = Vec::from_iter(texts.rarest_label_first(seed));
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
        texts.labels(text).for_each(|label| label_counts[fold][label] += 1);
    }
    Ok((0..k).map(|fold| texts.split(|text| fold_of[text] == fold)).collect())
}

/// The distinct texts, each known by the index of its first row.
struct DistinctTexts<'a> {
    data: &'a LabelledQueries,
    text_of_row: Vec<usize>,
    /// The labels of all copies, for each text that has no label or whose copies disagree. "No
    /// label" counts as one more label.
    unusual_labels: HashMap<usize, Vec<u32>>,
    /// How many texts have each label.
    label_counts: Vec<usize>,
}

impl<'a> DistinctTexts<'a> {
    fn new(data: &'a LabelledQueries) -> Self {
        let text_of_row = Vec::from_iter(data.first_occurrences());
        let no_label = [data.label_names().len() as u32];
        let labels_of = |row| Some(data.label_ids(row)).filter(|labels| !labels.is_empty());
        let mut unusual_labels = HashMap::<usize, Vec<u32>>::default();
        for (row, &text) in text_of_row.iter().enumerate() {
            if labels_of(row).is_none() || labels_of(row) != labels_of(text) {
                let labels =
                    unusual_labels.entry(text).or_insert_with(|| data.label_ids(text).into());
                for &label in labels_of(row).unwrap_or(&no_label) {
                    if let Err(place) = labels.binary_search(&label) {
                        labels.insert(place, label);
                    }
                }
            }
        }
        let texts = Self { data, text_of_row, unusual_labels, label_counts: Vec::new() };
        let mut label_counts = vec![0; data.label_names().len() + 1];
        texts.all().flat_map(|text| texts.labels(text)).for_each(|label| label_counts[label] += 1);
        Self { label_counts, ..texts }
    }

    fn all(&self) -> impl Iterator<Item = usize> {
        (0..self.text_of_row.len()).filter(|&row| self.text_of_row[row] == row)
    }

    fn labels(&self, text: usize) -> impl Iterator<Item = usize> {
        let unusual = self.unusual_labels.get(&text).map(Vec::as_slice);
        unusual.unwrap_or(self.data.label_ids(text)).iter().map(|&label| label as usize)
    }

    /// Each text after its rarest label: rarer labels first, and shuffled within a label.
    fn rarest_label_first(&self, seed: u64) -> impl Iterator<Item = (usize, usize)> {
        let mut strata =
            Vec::from_iter((0..self.label_counts.len()).map(|label| (label, Vec::new())));
        for text in self.all() {
            if let Some(rarest) = self.labels(text).min_by_key(|&label| self.label_counts[label]) {
                strata[rarest].1.push(text);
            }
        }
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        strata.iter_mut().for_each(|(_, texts)| texts.shuffle(&mut rng));
        strata.sort_by_key(|&(label, _)| self.label_counts[label]);
        strata
            .into_iter()
            .flat_map(|(label, texts)| texts.into_iter().map(move |text| (label, text)))
    }

    fn split(&self, is_held_out: impl Fn(usize) -> bool) -> Split {
        let rows = 0..self.text_of_row.len();
        let (held_out, train) = rows.partition(|&row| is_held_out(self.text_of_row[row]));
        Split { train, held_out }
    }
}
