//! A transformer and its head, for answering only. A batch is padded, so that each layer attends
//! in one call whatever the lengths.

use std::iter;

use intent_model::{Features, SentencePooling, TransformerModel};
use tch::Kind;

use super::layout::mask;
use super::rows::{Product, Target};
use super::transfer::Staging;
use crate::transformer::{check_pieces, unit_rows};
use crate::{Forward, Transformer, TransformerError};

/// The fused attention kernels copy a mask whose rows are not a multiple of this apart.
const MASK_ALIGNMENT: usize = 16;

pub struct WithHead {
    target: Target,
    encoder: Transformer,
    /// Always `f32`, since its rounding would go straight into the logits.
    head: Product,
}

impl WithHead {
    pub fn new(model: &TransformerModel, target: Target) -> Result<Self, TransformerError> {
        Ok(Self {
            target,
            encoder: Transformer::from_stored(model, target.kind, target.device)?,
            head: Target { kind: Kind::Float, ..target }.product(&model.weights().head)?,
        })
    }

    /// `queries` must come longest first.
    pub fn forward(&self, queries: &[&Features]) -> Result<Forward, TransformerError> {
        let spec = self.encoder.spec();
        queries.iter().try_for_each(|query| check_pieces(query.pieces(), spec))?;
        let lengths = Vec::from_iter(queries.iter().map(|query| query.len()));
        let (count, longest) = (queries.len() as i64, lengths[0]);

        let mut staging = Staging::default();
        let stride = longest.next_multiple_of(MASK_ALIGNMENT);
        let hidden = (lengths.last() != Some(&longest))
            .then(|| staging.reals(mask(&lengths, stride, |_| 0.0, f32::NEG_INFINITY)));
        let pooled_lengths = match spec.pooling {
            SentencePooling::Mean => lengths,
            SentencePooling::FirstToken => vec![1; queries.len()],
        };
        let shares =
            staging.reals(mask(&pooled_lengths, longest, |length| (length as f32).recip(), 0.0));
        let ids = staging.indexes(queries.iter().flat_map(|query| {
            query.pieces().iter().map(|&id| id as usize).chain(iter::repeat(0)).take(longest)
        }));
        let inputs = staging.upload(self.target.kind, self.target.device)?;

        let hidden = hidden
            .map(|mask| {
                inputs.reals(mask)?.f_view([count, 1, 1, -1])?.f_narrow(3, 0, longest as i64)
            })
            .transpose()?;
        let ids = inputs.indexes(ids)?.f_view([count, -1])?;
        let tokens = self.encoder.encode_padded(&ids, hidden.as_ref())?;
        let pooled = inputs.reals(shares)?.f_view([count, 1, -1])?.f_bmm(&tokens)?;
        let query_vectors = unit_rows(&pooled.f_squeeze_dim(1)?.f_to_kind(Kind::Float)?)?;
        Ok(Forward { logits: self.head.apply(&query_vectors)?, query_vectors, attention: None })
    }
}
