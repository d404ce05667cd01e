//! Pools one layer's vectors for the tokens into one vector for the query.

use intent_model::{Activation, Model, Part, Pooling};
use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use crate::kernels::{
    InstructionSet, Matrix, Maximum, Operands, Target, activate, add_scaled, dot,
};
use crate::rows::{Rows, Span};

pub struct Readout {
    pub layer: usize,
    pub width: usize,
    pool: Pool,
}

enum Pool {
    Max,
    Mean,
    Sum,
    Last { backward_width: usize },
    Attention { key: Box<Matrix>, score: Vec<f32> },
}

#[derive(Default)]
pub struct ReadoutScratch {
    keys: Rows,
    /// A weight for each token pooled so far, if the network has attention.
    pub attention: Vec<f32>,
}

impl Readout {
    pub fn new(model: &Model, index: usize, target: Target) -> Self {
        let (spec, parts) = (&model.manifest().network, &model.weights().parts);
        let intent_model::Readout { layer, pooling } = spec.readouts[index];
        let pool = match pooling {
            Pooling::Max => Pool::Max,
            Pooling::Mean => Pool::Mean,
            Pooling::Sum => Pool::Sum,
            Pooling::Last => Pool::Last { backward_width: spec.backward_width(layer) },
            // The score's bias is left out, since softmax ignores a constant.
            Pooling::Attention => Pool::Attention {
                key: Matrix::from_linear(target, &parts[&Part::AttentionKey(index)]).into(),
                score: parts[&Part::AttentionScore(index)].weight.clone(),
            },
        };
        Self { layer, width: spec.token_width(layer, model.encoder().dimensions()), pool }
    }

    pub fn estimated_nanos(&self) -> u64 {
        match &self.pool {
            Pool::Attention { key, .. } => key.estimated_nanos(),
            _ => self.width as u64 / 4,
        }
    }

    /// Fills the first `width` values of each of `pooled` from the tokens in its span.
    pub fn pool<'a>(
        &self,
        isa: InstructionSet,
        tokens: &Rows,
        pooled: impl Iterator<Item = (Span, &'a mut [f32])>,
        scratch: &mut ReadoutScratch,
        operands: &mut Operands,
    ) {
        let ReadoutScratch { keys, attention } = scratch;
        if let Pool::Attention { key, .. } = &self.pool {
            key.apply(tokens, keys, operands);
            activate(isa, Activation::Tanh, keys.padded_mut());
        }
        for (span, pooled) in pooled {
            let (pooled, count) = (&mut pooled[..self.width], span.len());
            isa.vectorise(
                #[inline(always)]
                || match &self.pool {
                    Pool::Max => Maximum { rows: tokens, span, highest: pooled }.find(isa),
                    Pool::Mean => weighted_sum(pooled, tokens, span, |_| 1.0 / count as f32),
                    Pool::Sum => weighted_sum(pooled, tokens, span, |_| 1.0),
                    Pool::Last { backward_width } => {
                        let forward = self.width - backward_width;
                        pooled[..forward].copy_from_slice(&tokens.row(span.end - 1)[..forward]);
                        pooled[forward..].copy_from_slice(&tokens.row(span.start)[forward..]);
                    }
                    Pool::Attention { score, .. } => {
                        let earlier = attention.len();
                        for token in span.clone() {
                            attention.push(dot(keys.row(token), score));
                        }
                        let weights = Softmax::new_mut(&mut attention[earlier..]).dispatch();
                        weighted_sum(pooled, tokens, span, |position| weights[position]);
                    }
                },
            );
        }
    }
}

#[inline(always)]
fn weighted_sum(sum: &mut [f32], tokens: &Rows, span: Span, weight: impl Fn(usize) -> f32) {
    sum.fill(0.0);
    for (position, token) in span.enumerate() {
        add_scaled(sum, weight(position), tokens.row(token));
    }
}
