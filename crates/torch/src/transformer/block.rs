//! One layer: self-attention, then a feed-forward network, each added to its input and normalised.

use intent_model::TransformerSpec;
use tch::{TchError, Tensor};

use super::TransformerError;
use super::stored::named;
use super::weights::{Affine, Checkpoint, Norm};

// What Python's `transformers` calls each part.
const PROJECTIONS: [&str; 3] =
    ["attention.self.query", "attention.self.key", "attention.self.value"];
const MERGE_HEADS: &str = "attention.output.dense";
const ATTENTION_NORM: &str = "attention.output.LayerNorm";
const EXPAND: &str = "intermediate.dense";
const CONTRACT: &str = "output.dense";
const OUTPUT_NORM: &str = "output.LayerNorm";

fn part_name(layer: usize, part: &str) -> String {
    format!("encoder.layer.{layer}.{part}")
}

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
        let name = |part| part_name(layer, part);
        let (width, wide) = (spec.width, spec.feed_forward_width);
        let projections = PROJECTIONS.map(|part| checkpoint.affine(&name(part), width, width));
        let projections: Vec<_> = projections.into_iter().collect::<Result<_, _>>()?;
        Ok(Self {
            heads: spec.heads as i64,
            query_key_value: Affine::side_by_side(&projections)?,
            merge_heads: checkpoint.affine(&name(MERGE_HEADS), width, width)?,
            attention_norm: checkpoint.norm(&name(ATTENTION_NORM), spec)?,
            expand: checkpoint.affine(&name(EXPAND), width, wide)?,
            contract: checkpoint.affine(&name(CONTRACT), wide, width)?,
            output_norm: checkpoint.norm(&name(OUTPUT_NORM), spec)?,
        })
    }

    /// From `[tokens, width]` to the same. `attend` knows which tokens are of one query, and
    /// shows them to [`Self::attend`].
    pub fn apply(
        &self,
        tokens: &Tensor,
        attend: impl FnOnce(&Tensor) -> Result<Tensor, TchError>,
    ) -> Result<Tensor, TchError> {
        let attended = attend(&self.query_key_value.apply(tokens)?)?;
        let tokens =
            self.attention_norm.apply(&self.merge_heads.apply(&attended)?.f_add_(tokens)?)?;
        let expanded = self.expand.apply(&tokens)?.f_gelu_("none")?;
        self.output_norm.apply(&self.contract.apply(&expanded)?.f_add_(&tokens)?)
    }

    /// From `[queries, length, 3 × width]` to `[queries × length, width]`. The kernel reads and
    /// writes strided heads, so the transpositions copy nothing.
    pub fn attend(&self, projected: &Tensor, mask: Option<&Tensor>) -> Result<Tensor, TchError> {
        let (queries, length, _) = projected.size3()?;
        let heads = projected.f_view([queries, length, 3 * self.heads, -1])?.f_transpose(1, 2)?;
        let [query, key, value] = &heads.f_split(self.heads, 1)?[..] else {
            return Err(TchError::Shape("attention needs three projections".into()));
        };
        let (dropout, is_causal, scale, is_grouped) = (0.0, false, None, false);
        Tensor::f_scaled_dot_product_attention(
            query, key, value, mask, dropout, is_causal, scale, is_grouped,
        )?
        .f_transpose(1, 2)?
        .f_reshape([queries * length, -1])
    }

    /// As [`Self::new`] takes them.
    pub fn named_parameters(&self, layer: usize) -> Result<Vec<(String, Tensor)>, TchError> {
        let [weights, biases] = self.query_key_value.parameters().map(|all| all.f_chunk(3, 0));
        let (weights, biases) = (weights?, biases?);
        let projections = weights.iter().zip(&biases).map(<[_; 2]>::from);
        let parts = PROJECTIONS.into_iter().zip(projections).chain([
            (MERGE_HEADS, self.merge_heads.parameters()),
            (ATTENTION_NORM, self.attention_norm.parameters()),
            (EXPAND, self.expand.parameters()),
            (CONTRACT, self.contract.parameters()),
            (OUTPUT_NORM, self.output_norm.parameters()),
        ]);
        Ok(parts.flat_map(|(part, tensors)| named(&part_name(layer, part), tensors)).collect())
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Tensor> {
        let affines = [&self.query_key_value, &self.merge_heads, &self.expand, &self.contract];
        let norms = [&self.attention_norm, &self.output_norm];
        (affines.into_iter().flat_map(Affine::parameters))
            .chain(norms.into_iter().flat_map(Norm::parameters))
    }
}
