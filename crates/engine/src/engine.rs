use std::cell::Cell;
use std::sync::Arc;

use intent_model::{Executor, ExecutorError, Features, Model, Output, Precision, Table, Wanted};

use crate::front::{Front, FrontScratch, all_words, embed, folded_dense_layers};
use crate::head::{Head, HeadScratch};
use crate::kernels::{InstructionSet, Matrix, Operands, Target};
use crate::layer::{Mixer, projection_columns};
use crate::projected::Projected;
use crate::readout::{Readout, ReadoutScratch};
use crate::recurrence::RecurrenceScratch;
use crate::rows::{Rows, Span};

/// The most queries that share one reading of each matrix.
const BATCH_QUERIES: usize = 32;

/// The tokens that go through the layers together, few enough for their rows to stay in cache.
const GROUP_TOKENS: usize = 256;

#[derive(Clone, Copy)]
pub struct EngineOptions {
    pub instruction_set: InstructionSet,
    pub precision: Precision,
    /// The bytes to spend on folded words. Rarer words are projected on the spot.
    pub fold_budget: usize,
}

impl EngineOptions {
    /// The fastest way to run `model` on this CPU.
    pub fn for_model(model: &Model) -> Self {
        let instruction_set = InstructionSet::fastest();
        let precision = if instruction_set.has_integer_dot() {
            model.manifest().precision
        } else {
            Precision::F32
        };
        Self { instruction_set, precision, fold_budget: 16 << 20 }
    }
}

/// A model's weights, packed for this CPU. Threads share it, each with scratch space of its own.
pub struct Engine {
    target: Target,
    words: Arc<Table>,
    tags: usize,
    stages: Vec<Stage>,
    readouts: Vec<Readout>,
    query_width: usize,
    head: Head,
    group_tokens: usize,
    nanos_a_token: u64,
}

/// A layer that is not folded whole.
struct Stage {
    /// Counts from 1, as a readout's does.
    layer: usize,
    projector: Projector,
    mixer: Mixer,
}

enum Projector {
    Tokens(Box<Front>),
    PreviousLayer(Box<Matrix>),
}

#[derive(Default)]
struct Scratch {
    spans: Vec<Span>,
    tokens: Rows,
    projected: Rows,
    query_vectors: Rows,
    operands: Operands,
    front: FrontScratch,
    recurrence: RecurrenceScratch,
    readout: ReadoutScratch,
    head: HeadScratch,
}

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

impl Engine {
    pub fn new(model: &Model, options: EngineOptions) -> Self {
        let target = Target { isa: options.instruction_set, precision: options.precision };
        let (spec, dimensions) = (&model.manifest().network, model.encoder().dimensions());

        let first = folded_dense_layers(model).len();
        let stage = |index| {
            let projector = if index == first {
                Projector::Tokens(Front::new(model, target, options.fold_budget).into())
            } else {
                let columns = projection_columns(model, index, target.isa);
                Projector::PreviousLayer(
                    Matrix::pack(target, spec.token_width(index, dimensions), &columns).into(),
                )
            };
            Stage { layer: index + 1, projector, mixer: Mixer::new(model, index, target) }
        };
        let stages: Vec<Stage> = (first..spec.layers.len()).map(stage).collect();
        let readouts: Vec<Readout> =
            (0..spec.readouts.len()).map(|index| Readout::new(model, index, target)).collect();
        let head = Head::new(model, target);
        // Tokens that only look rows up have no weights to share, and are faster in the nearest cache.
        let multiplies_every_token = stages.len() > 1
            || stages.iter().any(|stage| matches!(stage.mixer, Mixer::Recurrent(_)));
        Self {
            target,
            group_tokens: if multiplies_every_token { GROUP_TOKENS } else { 0 },
            words: model.weights().words.clone(),
            tags: dimensions.tags,
            nanos_a_token: stages.iter().map(Stage::estimated_nanos).sum::<u64>()
                + readouts.iter().map(Readout::estimated_nanos).sum::<u64>()
                + head.estimated_nanos_a_token(),
            stages,
            readouts,
            query_width: spec.query_width(dimensions),
            head,
        }
    }

    fn forward(
        &self,
        queries: &[Features],
        scratch: &mut Scratch,
        each: &mut dyn FnMut(Output<'_>),
    ) {
        scratch.query_vectors.reshape_unpadded(queries.len(), self.query_width);
        scratch.readout.attention.clear();
        let mut done = 0;
        while done < queries.len() {
            let count = self.span_a_group(&queries[done..], &mut scratch.spans);
            self.pool_group(&queries[done..][..count], done, scratch);
            done += count;
        }

        let Scratch { query_vectors, operands, readout, head, .. } = scratch;
        let logits = self.head.logits(self.target.isa, queries, query_vectors, head, operands);
        let mut attention = readout.attention.as_slice();
        for (index, query) in queries.iter().enumerate() {
            each(Output {
                logits: logits.row(index),
                query_vector: query_vectors.row(index),
                attention: attention.split_off(..query.len()).unwrap_or_default(),
            });
        }
    }

    /// Lays the first query's tokens, and those of as many more as fit, end to end. Counts them.
    fn span_a_group(&self, queries: &[Features], spans: &mut Vec<Span>) -> usize {
        spans.clear();
        let mut start = 0;
        for query in queries {
            let end = start + query.len();
            if start > 0 && end > self.group_tokens {
                break;
            }
            spans.push(start..end);
            start = end;
        }
        spans.len()
    }

    /// Fills a query vector for each of `group`, from the one at `first` on.
    fn pool_group(&self, group: &[Features], first: usize, scratch: &mut Scratch) {
        if self.readouts.iter().any(|readout| readout.layer == 0) {
            self.token_features(group, &mut scratch.tokens);
            self.read_out(0, first, scratch);
        }
        for stage in &self.stages {
            let Scratch { spans, tokens, projected, operands, front, recurrence, .. } = scratch;
            let projected = match &stage.projector {
                Projector::Tokens(folded) => folded.project(group, front, operands),
                Projector::PreviousLayer(matrix) => {
                    matrix.apply(tokens, projected, operands);
                    Projected::Computed(projected)
                }
            };
            stage.mixer.mix(self.target.isa, projected, spans, tokens, recurrence, operands);
            self.read_out(stage.layer, first, scratch);
        }
    }

    /// Layer 0: each word's vector, then a 1 for each of its tags.
    fn token_features(&self, group: &[Features], tokens: &mut Rows) {
        let count = group.iter().map(Features::len).sum();
        tokens.reshape_unpadded(count, self.words.width() + self.tags);
        embed(self.target.isa, &self.words, all_words(group), tokens);
        if self.tags == 0 {
            return;
        }
        for (token, word) in all_words(group).enumerate() {
            for tag in word.tags.iter() {
                tokens.row_mut(token)[self.words.width() + tag.index()] = 1.0;
            }
        }
    }

    /// Fills the parts of the query vectors that come from `layer`, now in `scratch.tokens`.
    fn read_out(&self, layer: usize, first: usize, scratch: &mut Scratch) {
        let Scratch { spans, tokens, query_vectors, operands, readout: own, .. } = scratch;
        let mut start = 0;
        for readout in &self.readouts {
            if readout.layer == layer {
                let vectors = query_vectors.padded_mut()[first * self.query_width..]
                    .chunks_exact_mut(self.query_width);
                let pooled = spans.iter().cloned().zip(vectors.map(|vector| &mut vector[start..]));
                readout.pool(self.target.isa, tokens, pooled, own, operands);
            }
            start += readout.width;
        }
    }
}

impl Stage {
    fn estimated_nanos(&self) -> u64 {
        let projecting = match &self.projector {
            Projector::Tokens(front) => front.estimated_nanos(),
            Projector::PreviousLayer(matrix) => matrix.estimated_nanos(),
        };
        projecting + self.mixer.estimated_nanos()
    }
}

impl Executor for Engine {
    fn run_for(
        &self,
        _: Wanted,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError> {
        let mut scratch = SCRATCH.take().unwrap_or_default();
        for batch in queries.chunks(BATCH_QUERIES) {
            self.forward(batch, &mut scratch, each);
        }
        SCRATCH.set(Some(scratch));
        Ok(())
    }

    fn batch_size(&self) -> usize {
        BATCH_QUERIES
    }

    fn estimated_nanos(&self, tokens: usize) -> u64 {
        self.head.estimated_nanos() + tokens as u64 * self.nanos_a_token
    }

    fn describe(&self) -> String {
        let folded_words = match self.stages.first() {
            Some(Stage { projector: Projector::Tokens(front), .. }) => front.folded_words(),
            _ => 0,
        };
        let Target { isa, precision } = self.target;
        format!("the CPU engine ({isa}, {precision}, {folded_words} words folded)")
    }
}
