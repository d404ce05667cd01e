//! From tokens to the first projection, which is folded into a table for frequent words.

use std::mem;
use std::sync::Arc;

use intent_model::{Activation, Features, Layer, Model, Precision, Table, Word};

use crate::folded::Folded;
use crate::kernels::{InstructionSet, Matrix, Operands, Target, activate, add, prefetch};
use crate::layer::projection_columns;
use crate::projected::{Projected, Source};
use crate::rows::Rows;

/// Words folded by one product, few enough to stay in cache.
const FOLD_BATCH: usize = 32;

pub struct Front {
    words: Arc<Table>,
    /// For the words that are not folded.
    projection: Projection,
    folded: Folded,
    /// What each tag adds to a token's projection, a row each.
    tags: Rows,
}

#[derive(Default)]
pub struct FrontScratch {
    words: ProjectionScratch,
    sources: Vec<Source>,
}

#[derive(Default)]
struct ProjectionScratch {
    input: Rows,
    output: Rows,
}

/// All that depends on one word alone: any leading dense layers, and the next layer's projection.
struct Projection {
    isa: InstructionSet,
    dense: Vec<(Matrix, Activation)>,
    last: Matrix,
}

/// The layers that are folded whole. A tag is added after the first projection, and a readout
/// needs its layer's output, so either ends the run.
pub fn folded_dense_layers(model: &Model) -> Vec<Activation> {
    let spec = &model.manifest().network;
    let has_tags = model.encoder().dimensions().tags > 0;
    let foldable = |(index, layer): (usize, &Layer)| match layer {
        Layer::Dense(dense)
            if !has_tags && spec.readouts.iter().all(|readout| readout.layer != index + 1) =>
        {
            Some(dense.activation)
        }
        _ => None,
    };
    spec.layers.iter().enumerate().map_while(foldable).collect()
}

impl Projection {
    fn new(model: &Model, target: Target) -> Self {
        let spec = &model.manifest().network;
        let matrix = |index: usize| {
            let inputs = index
                .checked_sub(1)
                .map_or(spec.word_dimension, |before| spec.layers[before].width());
            Matrix::pack(target, inputs, &projection_columns(model, index, target.isa))
        };
        let activations = folded_dense_layers(model).into_iter().enumerate();
        let dense: Vec<_> =
            activations.map(|(index, activation)| (matrix(index), activation)).collect();
        Self { isa: target.isa, last: matrix(dense.len()), dense }
    }

    /// From `scratch.input` to `scratch.output`.
    fn apply(&self, scratch: &mut ProjectionScratch, operands: &mut Operands) {
        let ProjectionScratch { input, output } = scratch;
        for (matrix, activation) in &self.dense {
            matrix.apply(input, output, operands);
            activate(self.isa, *activation, output.padded_mut());
            mem::swap(input, output);
        }
        self.last.apply(input, output, operands);
    }
}

impl Front {
    pub fn new(model: &Model, target: Target, fold_budget: usize) -> Self {
        let projection = Projection::new(model, target);
        let affordable =
            Folded::rows_within(fold_budget, target.precision, projection.last.outputs());
        let folded = fold(model, target, affordable.min(model.encoder().vocabulary().word_count()));
        Self {
            words: model.weights().words.clone(),
            projection,
            folded,
            tags: tag_rows(model, target.isa),
        }
    }

    pub fn folded_words(&self) -> usize {
        self.folded.len()
    }

    /// For a word that is not folded.
    pub fn estimated_nanos(&self) -> u64 {
        let dense = self.projection.dense.iter().map(|(matrix, _)| matrix);
        dense.chain([&self.projection.last]).map(Matrix::estimated_nanos).sum()
    }

    /// A row for each token of each query.
    pub fn project<'a>(
        &'a self,
        queries: &[Features],
        scratch: &'a mut FrontScratch,
        operands: &mut Operands,
    ) -> Projected<'a> {
        let FrontScratch { words, sources } = scratch;
        let folded_row = |word: &Word<'_>| {
            word.known.map(|row| row as usize).filter(|&row| row < self.folded.len())
        };

        sources.clear();
        let mut unfolded = 0;
        all_words(queries).for_each(|word| match folded_row(&word) {
            Some(row) => {
                self.folded.row(row).prefetch();
                sources.push(Source::Folded(row));
            }
            None => {
                sources.push(Source::Computed(unfolded));
                unfolded += 1;
            }
        });
        if unfolded > 0 {
            words.input.reshape_unpadded(unfolded, self.words.width());
            let on_the_spot = all_words(queries).filter(|word| folded_row(word).is_none());
            embed(self.projection.isa, &self.words, on_the_spot, &mut words.input);
            self.projection.apply(words, operands);
        }
        if self.tags.len() > 0 {
            self.add_tags(queries, sources, unfolded, &mut words.output);
        }
        Projected::Gathered { folded: &self.folded, computed: &words.output, sources }
    }

    /// A folded word with tags gets a row of its own, after the `used` rows of `computed`.
    fn add_tags(
        &self,
        queries: &[Features],
        sources: &mut [Source],
        mut used: usize,
        computed: &mut Rows,
    ) {
        let last = &self.projection.last;
        computed.reshape(sources.len(), last.outputs(), last.stride());
        let tagged = all_words(queries).zip(sources).filter(|(word, _)| !word.tags.is_empty());
        for (word, source) in tagged {
            self.projection.isa.vectorise(
                #[inline(always)]
                || {
                    let row = match *source {
                        Source::Computed(row) => row,
                        Source::Folded(folded) => {
                            self.folded.row(folded).copy_to(computed.row_mut(used));
                            used += 1;
                            used - 1
                        }
                    };
                    *source = Source::Computed(row);
                    for tag in word.tags.iter() {
                        add(computed.row_mut(row), self.tags.row(tag.index()));
                    }
                },
            );
        }
    }
}

#[inline(always)]
pub fn all_words(queries: &[Features]) -> impl Iterator<Item = Word<'_>> + Clone {
    queries.iter().flat_map(Features::words)
}

/// Fills each row of `vectors` with a word's vector, followed by zeros.
pub fn embed<'a>(
    isa: InstructionSet,
    table: &Table,
    words: impl Iterator<Item = Word<'a>> + Clone,
    vectors: &mut Rows,
) {
    words.clone().flat_map(|word| word.rows).for_each(|&row| prefetch(table.values(row)));
    vectors.padded_mut().fill(0.0);
    words.enumerate().for_each(|(index, word)| {
        let vector = vectors.row_mut(index);
        isa.vectorise(
            #[inline(always)]
            || {
                for &row in word.rows {
                    table.add_row(row, word.weight, vector);
                }
            },
        );
    });
}

/// Projects the first `count` words. It is done once, so it is done in f32.
fn fold(model: &Model, Target { isa, precision }: Target, count: usize) -> Folded {
    let projection = Projection::new(model, Target { isa, precision: Precision::F32 });
    let table = &model.weights().words;
    let (mut scratch, mut operands) = <(ProjectionScratch, Operands)>::default();
    let mut folded = Folded::new(precision, count, projection.last.outputs());

    for batch in Vec::from_iter(0..count as u32).chunks(FOLD_BATCH) {
        let words = batch.chunks(1).map(|rows| Word {
            rows,
            weight: 1.0,
            known: None,
            tags: Default::default(),
        });
        scratch.input.reshape_unpadded(batch.len(), table.width());
        embed(isa, table, words, &mut scratch.input);
        projection.apply(&mut scratch, &mut operands);
        for (&word, row) in batch.iter().zip(scratch.output.iter()) {
            folded.set(isa, word as usize, row);
        }
    }
    folded
}

/// A tag is an input of 1 after the word vector, so its row is that input's weights.
fn tag_rows(model: &Model, isa: InstructionSet) -> Rows {
    let columns = projection_columns(model, 0, isa);
    let mut rows = Rows::default();
    rows.reshape_unpadded(model.encoder().dimensions().tags, columns.len());
    for tag in 0..rows.len() {
        let input = model.manifest().network.word_dimension + tag;
        for (value, column) in rows.row_mut(tag).iter_mut().zip(&columns) {
            *value = column.map_or(0.0, |(weights, _)| weights[input]);
        }
    }
    rows
}
