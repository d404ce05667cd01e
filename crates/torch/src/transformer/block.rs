//! One layer: self-attention, then a feed-forward network, each added to its input and normalised.

use tch::{TchError, Tensor};

use super::packing::Packed;
use super::weights::{Affine, Checkpoint, Norm};
use super::{TransformerError, TransformerSpec};

pub struct Block {
    heads: i64,
    query_key_value: Affine,
    merge_heads: Affine,
    attention_norm: Norm,
    expand: Affine,
    contract: Affine,
    output_norm: Norm,
}

impl Block {
    pub fn new(
        checkpoint: &mut Checkpoint,
        layer: usize,
        spec: &TransformerSpec,
    ) -> Result<Self, TransformerError> {
        let name = |part: &str| format!("encoder.layer.{layer}.{part}");
        let (width, wide) = (spec.width, spec.feed_forward_width);
        let projections = [
            checkpoint.affine(&name("attention.self.query"), width, width)?,
            checkpoint.affine(&name("attention.self.key"), width, width)?,
            checkpoint.affine(&name("attention.self.value"), width, width)?,
        ];
        Ok(Self {
            heads: spec.heads as i64,
            query_key_value: Affine::side_by_side(&projections)?,
            merge_heads: checkpoint.affine(&name("attention.output.dense"), width, width)?,
            attention_norm: checkpoint.norm(&name("attention.output.LayerNorm"), spec)?,
            expand: checkpoint.affine(&name("intermediate.dense"), width, wide)?,
            contract: checkpoint.affine(&name("output.dense"), wide, width)?,
            output_norm: checkpoint.norm(&name("output.LayerNorm"), spec)?,
        })
    }

    /// From `[tokens, width]` to the same.
    pub fn apply(&self, tokens: &Tensor, packed: &Packed) -> Result<Tensor, TchError> {
        let projected = self.query_key_value.apply(tokens)?;
        let attended = packed.map_groups(&projected, |group| self.attend(&group))?;
        let tokens =
            self.attention_norm.apply(&self.merge_heads.apply(&attended)?.f_add_(tokens)?)?;
        let expanded = self.expand.apply(&tokens)?.f_gelu_("none")?;
        self.output_norm.apply(&self.contract.apply(&expanded)?.f_add_(&tokens)?)
    }

    /// From `[queries, length, 3 × width]` to `[queries × length, width]`. The kernel reads and
    /// writes strided heads, so the transpositions copy nothing.
    fn attend(&self, projected: &Tensor) -> Result<Tensor, TchError> {
        let (queries, length, _) = projected.size3()?;
        let heads = projected.f_view([queries, length, 3 * self.heads, -1])?.f_transpose(1, 2)?;
        let [query, key, value] = &heads.f_split(self.heads, 1)?[..] else {
            return Err(TchError::Shape("attention needs three projections".into()));
        };
        let (mask, dropout, is_causal, scale, is_grouped) =
            (None::<Tensor>, 0.0, false, None, false);
        Tensor::f_scaled_dot_product_attention(
            query, key, value, mask, dropout, is_causal, scale, is_grouped,
        )?
        .f_transpose(1, 2)?
        .f_reshape([queries * length, -1])
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Tensor> {
        let affines = [&self.query_key_value, &self.merge_heads, &self.expand, &self.contract];
        let norms = [&self.attention_norm, &self.output_norm];
        (affines.into_iter().flat_map(Affine::parameters))
            .chain(norms.into_iter().flat_map(Norm::parameters))
    }
}
