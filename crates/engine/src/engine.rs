use std::cell::Cell;
use std::sync::Arc;

use intent_model::{Executor, ExecutorError, Features, Model, Output, Precision, Table, Wanted};

use crate::front::{Front, FrontScratch, embed, folded_dense_layers};
use crate::head::{Head, HeadScratch};
use crate::kernels::{InstructionSet, Matrix, Operands, Target};
use crate::layer::{Mixer, projection_columns};
use crate::readout::{Readout, ReadoutScratch};
use crate::recurrence::RecurrenceScratch;
use crate::rows::{Projected, Rows};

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
    tokens: Rows,
    projected: Rows,
    query_vector: Rows,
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
        Self {
            target,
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

    fn forward<'s>(&self, query: &Features, scratch: &'s mut Scratch) -> Output<'s> {
        let isa = self.target.isa;
        scratch.query_vector.reshape_unpadded(1, self.query_width);
        scratch.readout.attention.clear();

        if self.readouts.iter().any(|readout| readout.layer == 0) {
            self.token_features(query, &mut scratch.tokens);
            self.read_out(0, scratch);
        }
        for stage in &self.stages {
            let Scratch { tokens, projected, operands, front, recurrence, .. } = scratch;
            let projected = match &stage.projector {
                Projector::Tokens(folded) => folded.project(query, front, operands),
                Projector::PreviousLayer(matrix) => {
                    matrix.apply(tokens, projected, operands);
                    Projected::Computed(projected)
                }
            };
            stage.mixer.mix(isa, projected, tokens, recurrence, operands);
            self.read_out(stage.layer, scratch);
        }

        let Scratch { query_vector, operands, readout, head, .. } = scratch;
        Output {
            logits: self.head.logits(isa, query, query_vector, head, operands),
            query_vector: query_vector.row(0),
            attention: &readout.attention,
        }
    }

    /// Layer 0: each word's vector, then a 1 for each of its tags.
    fn token_features(&self, query: &Features, tokens: &mut Rows) {
        tokens.reshape_unpadded(query.len(), self.words.width() + self.tags);
        embed(self.target.isa, &self.words, query.words(), tokens);
        for (token, word) in query.words().enumerate() {
            for tag in word.tags.iter() {
                tokens.row_mut(token)[self.words.width() + tag.index()] = 1.0;
            }
        }
    }

    /// Fills the parts of the query vector that come from `layer`, now in `scratch.tokens`.
    fn read_out(&self, layer: usize, scratch: &mut Scratch) {
        let mut start = 0;
        for readout in &self.readouts {
            if readout.layer == layer {
                let pooled = &mut scratch.query_vector.row_mut(0)[start..][..readout.width];
                readout.pool(
                    self.target.isa,
                    &scratch.tokens,
                    pooled,
                    &mut scratch.readout,
                    &mut scratch.operands,
                );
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
        for query in queries {
            each(self.forward(query, &mut scratch));
        }
        SCRATCH.set(Some(scratch));
        Ok(())
    }

    fn batch_size(&self) -> usize {
        1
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
