//! Decides how many rows each label and pattern gets, and keeps the rows distinct.

use std::collections::{HashMap, HashSet};

use rand::distr::weighted::WeightedIndex;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::expander::{EntityId, Expander};
use crate::source::{Line, Source};
use crate::{holdout, typing};

const SEED: u64 = 1;
/// This label stands for most real traffic, so it gets many domains' worth of rows.
const OUT_OF_SCOPE: &str = "other";
const OUT_OF_SCOPE_FACTOR: usize = 9;
const TRAIN_ROWS_PER_DOMAIN: usize = 2_650;
const VALID_ROWS_PER_DOMAIN: usize = 220;
/// Ends the search for new rows when a label's patterns have no more to give.
const ATTEMPTS_PER_ROW: usize = 20;
/// Expansions tried to estimate how many texts a pattern has.
const VARIETY_SAMPLE: usize = 400;

pub struct Row<'a> {
    pub text: String,
    pub label: &'a str,
    entities: Vec<EntityId>,
}

pub struct Dataset<'a> {
    pub train: Vec<Row<'a>>,
    pub valid: Vec<Row<'a>>,
    /// Where the entities in fewer than two training rows are: too rare to earn a word vector.
    pub scarce_entities: Vec<&'a str>,
}

impl<'a> Dataset<'a> {
    /// No text occurs twice. One that two labels produce is ambiguous and left out.
    pub fn generate(source: &'a Source) -> Self {
        let mut sampler = Sampler {
            source,
            rng: ChaCha8Rng::seed_from_u64(SEED),
            first_label: HashMap::new(),
            ambiguous: HashSet::new(),
        };
        let (mut train, mut valid) = (Vec::new(), Vec::new());
        for label in &source.labels {
            let name = label.name.as_str();
            let factor = if name == OUT_OF_SCOPE { OUT_OF_SCOPE_FACTOR } else { 1 };
            let split = holdout::split(source, label);
            train.extend(sampler.rows(name, &split.train, TRAIN_ROWS_PER_DOMAIN * factor));
            valid.extend(sampler.rows(name, &split.valid, VALID_ROWS_PER_DOMAIN * factor));
        }
        for rows in [&mut train, &mut valid] {
            rows.retain(|row| !sampler.ambiguous.contains(&row.text));
            rows.shuffle(&mut sampler.rng);
        }
        let scarce_entities = scarce_entities(source, &train);
        Self { train, valid, scarce_entities }
    }
}

struct Sampler<'a> {
    source: &'a Source,
    rng: ChaCha8Rng,
    first_label: HashMap<String, &'a str>,
    ambiguous: HashSet<String>,
}

impl<'a> Sampler<'a> {
    /// Up to `quota` new rows. Every pattern gets one turn, and then turns by its weight.
    fn rows(&mut self, label: &'a str, patterns: &[&Line], quota: usize) -> Vec<Row<'a>> {
        let mut rows = Vec::new();
        let Ok(weights) = WeightedIndex::new(patterns.iter().map(|line| self.weight(line))) else {
            return rows;
        };
        let mut expander = Expander::new(self.source);
        let mut expanded = HashSet::new();
        for attempt in 0..quota * ATTEMPTS_PER_ROW {
            let turn = if attempt < patterns.len() { attempt } else { self.rng.sample(&weights) };
            let expansion = expander.expand(&patterns[turn].template, &mut self.rng);
            let text = typing::as_typed(&expansion.text, &mut self.rng);
            // Repeats are judged before typos, or a small pattern would fill up with them.
            if !text.is_empty() && expanded.insert(expansion.text) && self.claim(&text, label) {
                rows.push(Row { text, label, entities: expansion.entities });
            }
            if rows.len() == quota {
                break;
            }
        }
        rows
    }

    /// Grows with the number of texts a pattern has, but slowly, so that fixed phrasings are still
    /// heard. A bare slot is the only pattern to teach names without context, and counts for more.
    fn weight(&mut self, pattern: &Line) -> f64 {
        let mut expander = Expander::new(self.source);
        let texts: HashSet<String> = (0..VARIETY_SAMPLE)
            .map(|_| expander.expand(&pattern.template, &mut self.rng).text)
            .collect();
        let weight = (texts.len() as f64).sqrt();
        if pattern.template.is_bare_slot() { 6.0 * weight } else { weight }
    }

    /// Whether `text` is new to the whole set.
    fn claim(&mut self, text: &str, label: &'a str) -> bool {
        let Some(&first) = self.first_label.get(text) else {
            self.first_label.insert(text.to_owned(), label);
            return true;
        };
        if first != label {
            self.ambiguous.insert(text.to_owned());
        }
        false
    }
}

fn scarce_entities<'a>(source: &'a Source, train: &[Row]) -> Vec<&'a str> {
    let mut uses: Vec<Vec<usize>> =
        source.lists.iter().map(|list| vec![0; list.lines.len()]).collect();
    for &(list, entry) in train.iter().flat_map(|row| &row.entities) {
        uses[list][entry] += 1;
    }
    let entries = source.lists.iter().flat_map(|list| &list.lines);
    entries
        .zip(uses.concat())
        .filter(|(_, uses)| *uses < 2)
        .map(|(entry, _)| entry.origin.as_str())
        .collect()
}
