//! From `[tokens, width]`, in a [`Layout`]'s order, to `[queries, width]`.

use intent_model::{Activation, Model, Part, Pooling};
use tch::{TchError, Tensor};

use super::layout::{Layout, mask};
use super::rows::{Product, Reduction, Target, reduce};
use super::transfer::{Indexes, Reals, Staging, Uploaded};

pub struct LoadedReadout {
    pub layer: usize,
    pool: Pool,
}

enum Pool {
    Reduce(Reduction),
    Last { backward_width: i64 },
    Attention { key: Product, score: Product },
}

/// What a readout needs to know of a batch.
pub struct Plan {
    rows: Indexes,
    starts: Indexes,
    mask: Reals,
}

impl LoadedReadout {
    pub fn new(model: &Model, index: usize, target: Target) -> Result<Self, TchError> {
        let (spec, parts) = (&model.manifest().network, &model.weights().parts);
        let layer = spec.readouts[index].layer;
        let pool = match spec.readouts[index].pooling {
            Pooling::Max => Pool::Reduce(Reduction::Max),
            Pooling::Mean => Pool::Reduce(Reduction::Mean),
            Pooling::Sum => Pool::Reduce(Reduction::Sum),
            Pooling::Last => Pool::Last { backward_width: spec.backward_width(layer) as i64 },
            Pooling::Attention => Pool::Attention {
                key: target.product(&parts[&Part::AttentionKey(index)])?,
                score: target.product(&parts[&Part::AttentionScore(index)])?,
            },
        };
        Ok(Self { layer, pool })
    }

    pub fn plan(&self, layout: &Layout, staging: &mut Staging) -> Plan {
        let lengths = &layout.lengths;
        let mut plan = Plan {
            rows: staging.indexes([]),
            starts: staging.indexes([]),
            mask: staging.reals([]),
        };
        match self.pool {
            Pool::Reduce(_) => {
                let advance = |end: &mut usize, length| Some(std::mem::replace(end, *end + length));
                plan.rows = staging.indexes(layout.by_query());
                plan.starts = staging.indexes(lengths.iter().copied().scan(0, advance));
            }
            Pool::Last { .. } => {
                let last = |(query, length): (usize, &usize)| layout.row(query, length - 1);
                plan.rows = staging.indexes(lengths.iter().enumerate().map(last));
            }
            Pool::Attention { .. } => {
                plan.rows = staging.indexes(layout.padded());
                plan.mask =
                    staging.reals(mask(lengths, layout.longest(), |_| 0.0, f32::NEG_INFINITY));
            }
        }
        plan
    }

    /// Adds its part of the query vectors to `pooled`, and returns any `[queries, longest]` weights.
    pub fn apply(
        &self,
        tokens: &Tensor,
        layout: &Layout,
        (plan, inputs): (&Plan, &Uploaded),
        pooled: &mut Vec<Tensor>,
    ) -> Result<Option<Tensor>, TchError> {
        let (queries, width) = (layout.lengths.len() as i64, tokens.size2()?.1);
        let rows = inputs.indexes(plan.rows)?;
        match self.pool {
            Pool::Reduce(reduction) => {
                pooled.push(reduce(tokens, reduction, &rows, &inputs.indexes(plan.starts)?, None)?);
            }
            Pool::Last { backward_width } => {
                let forward_width = width - backward_width;
                pooled.push(tokens.f_index_select(0, &rows)?.f_narrow(1, 0, forward_width)?);
                // A backward pass ends at the first tokens, which are the first rows.
                pooled.push(tokens.f_narrow(0, 0, queries)?.f_narrow(
                    1,
                    forward_width,
                    backward_width,
                )?);
            }
            Pool::Attention { ref key, ref score } => {
                let scores =
                    score.apply(&key.activated(Activation::Tanh, tokens)?)?.f_view([-1])?;
                let scores = scores.f_index_select(0, &rows)?.f_add_(&inputs.reals(plan.mask)?)?;
                let weights = scores.f_view([queries, 1, -1])?.f_softmax(2, None)?;
                let padded = tokens.f_index_select(0, &rows)?.f_view([queries, -1, width])?;
                pooled.push(weights.f_bmm(&padded)?.f_squeeze_dim(1)?);
                return weights.f_squeeze_dim(1).map(Some);
            }
        }
        Ok(None)
    }
}
