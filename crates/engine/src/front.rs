//! From tokens to the first projection, which is folded into a table for frequent words.

use std::mem;
use std::sync::Arc;

use intent_model::{Activation, Features, Layer, Model, Precision, Table, Word};

use crate::kernels::{InstructionSet, Matrix, Operands, Target, activate, add, prefetch};
use crate::layer::projection_columns;
use crate::rows::{Projected, Rows, Source};

/// Words folded by one product, few enough to stay in cache.
const FOLD_BATCH: usize = 32;

pub struct Front {
    words: Arc<Table>,
    /// For the words that are not folded.
    projection: Projection,
    /// The projections of the most frequent words, a row each.
    folded: Rows,
    /// What each tag adds to a token's projection, a row each.
    tags: Rows,
}

#[derive(Default)]
pub struct FrontScratch {
    words: ProjectionScratch,
    sources: Vec<Source>,
    tagged: Rows,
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
        let affordable = fold_budget / (projection.last.outputs() * size_of::<f32>());
        let folded =
            fold(model, target.isa, affordable.min(model.encoder().vocabulary().word_count()));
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

    pub fn project<'a>(
        &'a self,
        query: &Features,
        scratch: &'a mut FrontScratch,
        operands: &mut Operands,
    ) -> Projected<'a> {
        let FrontScratch { words, sources, tagged } = scratch;
        let folded_row = |word: &Word<'_>| {
            word.known.map(|row| row as usize).filter(|&row| row < self.folded.len())
        };

        sources.clear();
        let mut unfolded = 0;
        for word in query.words() {
            sources.push(folded_row(&word).map_or(Source::Computed(unfolded), Source::Folded));
            unfolded += usize::from(folded_row(&word).is_none());
        }
        if unfolded > 0 {
            words.input.reshape_unpadded(unfolded, self.words.width());
            let on_the_spot = query.words().filter(|word| folded_row(word).is_none());
            embed(self.projection.isa, &self.words, on_the_spot, &mut words.input);
            self.projection.apply(words, operands);
        }
        let projected =
            Projected::Gathered { folded: &self.folded, computed: &words.output, sources };
        if self.tags.len() == 0 {
            return projected;
        }
        self.add_tags(query, projected, tagged);
        Projected::Computed(tagged)
    }

    fn add_tags(&self, query: &Features, projected: Projected<'_>, tagged: &mut Rows) {
        tagged.reshape_unpadded(query.len(), self.tags.width());
        self.projection.isa.vectorise(
            #[inline(always)]
            || {
                for (token, word) in query.words().enumerate() {
                    let row = tagged.row_mut(token);
                    row.copy_from_slice(projected.row(token));
                    for tag in word.tags.iter() {
                        add(row, self.tags.row(tag.index()));
                    }
                }
            },
        );
    }
}

/// Fills each row of `vectors` with a word's vector, followed by zeros.
pub fn embed<'a>(
    isa: InstructionSet,
    table: &Table,
    words: impl Iterator<Item = Word<'a>> + Clone,
    vectors: &mut Rows,
) {
    words.clone().flat_map(|word| word.rows).for_each(|&row| prefetch(table.values(row)));
    isa.vectorise(
        #[inline(always)]
        || {
            vectors.padded_mut().fill(0.0);
            for (index, word) in words.enumerate() {
                for &row in word.rows {
                    table.add_row(row, word.weight, vectors.row_mut(index));
                }
            }
        },
    );
}

/// Projects the first `count` words. It is done once, so it is done in f32.
fn fold(model: &Model, isa: InstructionSet, count: usize) -> Rows {
    let projection = Projection::new(model, Target { isa, precision: Precision::F32 });
    let table = &model.weights().words;
    let (mut folded, mut scratch, mut operands) = <(Rows, ProjectionScratch, Operands)>::default();
    folded.reshape_unpadded(count, projection.last.outputs());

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
            folded.row_mut(word as usize).copy_from_slice(row);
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
