//! The rows of one epoch, in their batches.

use rand::Rng;

use super::batches::shuffled_batches;
use super::randomness::{Purpose, Randomness};
use crate::prepare::{Example, Examples};

/// One row, or two that are read as a single query which asks what both ask.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub first: Example<'a>,
    second: Option<Example<'a>>,
}

/// Rows are numbered through the labelled ones, the made-up ones and then the joined pairs.
pub struct Epoch<'a> {
    training: &'a Examples,
    labelled: usize,
    made_up: Examples,
    pairs: Vec<[usize; 2]>,
    batches: Vec<Vec<usize>>,
}

impl<'a> Query<'a> {
    pub fn of(first: Example<'a>) -> Self {
        Self { first, second: None }
    }

    pub fn parts(self) -> impl Iterator<Item = Example<'a>> {
        [self.first].into_iter().chain(self.second)
    }

    /// The number of tokens.
    pub fn len(self) -> usize {
        self.parts().map(Example::len).sum()
    }
}

impl<'a> Epoch<'a> {
    /// Has the first `labelled` rows of `training`, and `pairs` random pairs of any.
    pub fn new(
        training: &'a Examples,
        labelled: usize,
        made_up: Examples,
        pairs: usize,
        batch_size: usize,
        randomness: Randomness,
    ) -> Self {
        let mut rng = randomness.generator(Purpose::Order, 0);
        // Random pairs teach that a label does not depend on those that it happens to come with.
        let pairs =
            (0..pairs).map(|_| [(); 2].map(|()| rng.random_range(0..training.len()))).collect();
        let epoch = Self { training, labelled, made_up, pairs, batches: Vec::new() };

        let rows = 0..labelled + epoch.made_up.len() + epoch.pairs.len();
        let rows = rows.filter(|&row| row < labelled || epoch.query(row).len() > 0);
        let batches = shuffled_batches(rows, |&row| epoch.query(row).len(), batch_size, &mut rng);
        Self { batches, ..epoch }
    }

    pub fn batch_count(&self) -> usize {
        self.batches.len()
    }

    /// A teacher's lessons come first.
    pub fn batch(&self, index: usize) -> Vec<Query<'_>> {
        let mut queries = Vec::from_iter(self.batches[index].iter().map(|&row| self.query(row)));
        queries.sort_by_key(|query| query.first.lesson().is_none());
        queries
    }

    fn query(&self, row: usize) -> Query<'_> {
        let Some(row) = row.checked_sub(self.labelled) else {
            return Query::of(self.training.get(row));
        };
        let Some(pair) = row.checked_sub(self.made_up.len()) else {
            return Query::of(self.made_up.get(row));
        };
        let [first, second] = self.pairs[pair].map(|row| self.training.get(row));
        Query { first, second: Some(second) }
    }
}
