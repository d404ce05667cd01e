//! A BERT encoder that gives each query one vector.

mod block;
mod packing;
mod stored;
mod tokenizer;
mod weights;

use intent_model::{SentencePooling, TransformerSpec};
use tch::{Device, Kind, TchError, Tensor};

use self::block::Block;
use self::packing::Packed;
pub(crate) use self::packing::check_pieces;
use self::stored::table_name;
pub use self::tokenizer::Tokenizer;
use self::weights::{Checkpoint, Norm};
use crate::TorchError;

const EMBEDDING_NORM: &str = "embeddings.LayerNorm";

#[derive(Debug, thiserror::Error)]
pub enum TransformerError {
    #[error("its sizes are impossible: {0}")]
    Spec(&'static str),
    #[error("there is no tensor `{0}`")]
    MissingTensor(String),
    #[error("tensor `{name}` has shape {found:?}, but the configuration implies {expected:?}")]
    Shape { name: String, found: Vec<i64>, expected: Vec<usize> },
    #[error("tensor `{0}` holds something other than finite floating-point numbers")]
    Values(String),
    #[error("a query has {found} tokens, but the transformer takes 1 to {limit}")]
    Length { found: usize, limit: usize },
    #[error("token {id} is beyond the transformer's vocabulary of {vocabulary}")]
    Token { id: u32, vocabulary: usize },
    #[error("{0}")]
    Tokenizer(String),
    #[error(transparent)]
    Torch(#[from] TorchError),
}

impl From<TchError> for TransformerError {
    fn from(error: TchError) -> Self {
        Self::Torch(error.into())
    }
}

/// It starts frozen, and has no dropout.
pub struct Transformer {
    spec: TransformerSpec,
    words: Tensor,
    /// From a query's first token on, with the first segment's vector already added.
    positions: Tensor,
    norm: Norm,
    blocks: Vec<Block>,
    /// What [`Self::embed`] computes in.
    arithmetic: Kind,
}

impl Transformer {
    /// Takes tensors under the names that Python's `transformers` gives them, in any floating-point
    /// type, and ignores those it does not need.
    pub fn new(
        spec: TransformerSpec,
        tensors: impl IntoIterator<Item = (String, Tensor)>,
        device: Device,
    ) -> Result<Self, TransformerError> {
        Self::from_checkpoint(spec, Checkpoint::new(tensors, Kind::Float, device))
    }

    fn from_checkpoint(
        spec: TransformerSpec,
        mut checkpoint: Checkpoint,
    ) -> Result<Self, TransformerError> {
        if let Some(problem) = spec.problem() {
            return Err(TransformerError::Spec(problem));
        }
        let mut table =
            |name: &str, rows: usize| checkpoint.take(&table_name(name), &[rows, spec.width]);
        let words = table("word", spec.vocabulary)?;
        let positions = table("position", spec.positions)?
            .f_narrow(0, spec.first_position as i64, spec.token_limit() as i64)?
            .f_add(&table("token_type", spec.segments)?.f_get(0)?)?;
        let norm = checkpoint.norm(EMBEDDING_NORM, &spec)?;
        let blocks = (0..spec.layers)
            .map(|layer| Block::new(&mut checkpoint, layer, &spec))
            .collect::<Result<_, _>>()?;
        Ok(Self { spec, words, positions, norm, blocks, arithmetic: Kind::Float })
    }

    pub fn spec(&self) -> &TransformerSpec {
        &self.spec
    }

    /// Has [`Self::embed`] compute in bfloat16 on a CPU with instructions for it. That is exact
    /// enough to train and to teach with, and elsewhere it would be slower than `f32`.
    pub fn prefer_speed(&mut self) {
        #[cfg(target_arch = "x86_64")]
        if self.words.device() == Device::Cpu && is_x86_feature_detected!("avx512bf16") {
            self.arithmetic = Kind::BFloat16;
        }
    }

    /// From token ids to `[queries, width]`, each row of unit length. Nothing is padded, so a
    /// batch may mix lengths freely.
    pub fn embed(&self, queries: &[&[u32]]) -> Result<Tensor, TransformerError> {
        let device = self.words.device();
        if queries.is_empty() {
            return Ok(Tensor::f_zeros([0, self.spec.width as i64], (Kind::Float, device))?);
        }
        let packed = Packed::new(queries, &self.spec, device)?;
        let mut tokens = self.words.f_index_select(0, &packed.ids)?;
        tokens = tokens.f_add_(&self.positions.f_index_select(0, &packed.positions)?)?;
        tokens = self.norm.apply(&tokens)?.f_to_kind(self.arithmetic)?;
        for block in &self.blocks {
            tokens = block.apply(&tokens, |projected| {
                packed.map_groups(projected, |group| block.attend(&group, None))
            })?;
        }
        let pooled = packed.map_groups(&tokens, |group| match self.spec.pooling {
            SentencePooling::Mean => group.f_mean_dim(1, false, Kind::Float),
            SentencePooling::FirstToken => group.f_select(1, 0)?.f_to_kind(Kind::Float),
        })?;
        Ok(unit_rows(&pooled.f_index_select(0, &packed.rows)?)?)
    }

    /// From `[queries, length]` ids to `[queries, length, width]`. `hidden`, which is
    /// `[queries, 1, 1, length]`, has minus infinity at padding.
    pub(crate) fn encode_padded(
        &self,
        ids: &Tensor,
        hidden: Option<&Tensor>,
    ) -> Result<Tensor, TchError> {
        let (queries, length) = ids.size2()?;
        let padded = [queries, length, -1];
        let mut words = self.words.f_index_select(0, &ids.f_view([-1])?)?.f_view(padded)?;
        let placed = words.f_add_(&self.positions.f_narrow(0, 0, length)?)?;
        let mut tokens = self.norm.apply(&placed.f_view([queries * length, -1])?)?;
        for block in &self.blocks {
            tokens = block
                .apply(&tokens, |projected| block.attend(&projected.f_view(padded)?, hidden))?;
        }
        tokens.f_view(padded)
    }

    /// Makes the last `layers` layers trainable, or all if there are fewer, and freezes the rest.
    /// Returns the trainable parameters, to be updated in place. The embeddings stay frozen, so
    /// autograd records nothing below the first trainable layer.
    pub fn unfreeze_top(&mut self, layers: usize) -> Result<Vec<Tensor>, TransformerError> {
        let first_trainable = self.blocks.len().saturating_sub(layers);
        let mut parameters = Vec::new();
        for (layer, block) in self.blocks.iter().enumerate() {
            let is_trainable = layer >= first_trainable;
            for parameter in block.parameters() {
                let parameter = parameter.f_set_requires_grad(is_trainable)?;
                parameters.extend(is_trainable.then_some(parameter));
            }
        }
        Ok(parameters)
    }
}

/// Scales each row to length 1. A row of zeros stays so.
pub fn unit_rows(rows: &Tensor) -> Result<Tensor, TchError> {
    rows.f_div(&rows.f_norm_scalaropt_dim(2.0, [1], true)?.f_clamp_min(1e-12)?)
}
