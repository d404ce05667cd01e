//! An encoder's weights to and from their form in a model file.

use std::collections::BTreeMap;

use intent_model::{HalfTensor, Table, TransformerModel, TransformerSpec, TransformerWeights};
use tch::{Device, Kind, TchError, Tensor};

use super::weights::Checkpoint;
use super::{Transformer, TransformerError};
use crate::network::Parameters;
use crate::to_vec;

impl Transformer {
    /// Rounds the piece table to int8 and the rest of the encoder to half precision. `weight` and
    /// `bias` are the head's.
    pub fn to_stored(
        &self,
        weight: Tensor,
        bias: Tensor,
    ) -> Result<(TransformerSpec, TransformerWeights), TchError> {
        // Only the positions in use were kept, with the one segment in use added to them.
        let positions = self.spec.token_limit();
        let spec = TransformerSpec { positions, first_position: 0, segments: 1, ..self.spec };
        let no_segment = self.positions.f_narrow(0, 0, 1)?.f_zeros_like()?;
        let mut tensors = vec![
            (table_name("position"), self.positions.shallow_clone()),
            (table_name("token_type"), no_segment),
        ];
        tensors.extend(named(super::EMBEDDING_NORM, self.norm.parameters()));
        for (layer, block) in self.blocks.iter().enumerate() {
            tensors.extend(block.named_parameters(layer)?);
        }
        let encoder = tensors.into_iter().map(|(name, tensor)| Ok((name, to_half(&tensor)?)));
        let weights = TransformerWeights {
            pieces: Table::quantise(&to_vec(&self.words)?, spec.width),
            encoder: encoder.collect::<Result<BTreeMap<_, _>, TchError>>()?,
            head: Parameters { weight, bias }.to_linear()?,
        };
        Ok((spec, weights))
    }

    pub(crate) fn from_stored(
        model: &TransformerModel,
        kind: Kind,
        device: Device,
    ) -> Result<Self, TransformerError> {
        let TransformerWeights { pieces, encoder, .. } = model.weights();
        let shape = [pieces.rows() as i64, pieces.width() as i64];
        let pieces = Tensor::f_from_slice(&pieces.dequantise())?.f_view(shape)?;
        let mut tensors = vec![(table_name("word"), pieces)];
        for (name, HalfTensor { shape, bytes }) in encoder {
            let shape = Vec::from_iter(shape.iter().map(|&size| size as i64));
            let numbers = Tensor::f_from_slice(bytes)?.f_view_dtype(Kind::Half)?;
            tensors.push((name.clone(), numbers.f_view(&shape[..])?));
        }
        Self::from_checkpoint(model.manifest().network, Checkpoint::new(tensors, kind, device))
    }
}

pub fn table_name(table: &str) -> String {
    format!("embeddings.{table}_embeddings.weight")
}

pub fn named(name: &str, [weight, bias]: [&Tensor; 2]) -> [(String, Tensor); 2] {
    [
        (format!("{name}.weight"), weight.shallow_clone()),
        (format!("{name}.bias"), bias.shallow_clone()),
    ]
}

fn to_half(tensor: &Tensor) -> Result<HalfTensor, TchError> {
    let numbers = tensor.f_detach()?.f_to_kind(Kind::Half)?.f_reshape([-1])?;
    Ok(HalfTensor {
        shape: tensor.size().into_iter().map(|size| size as usize).collect(),
        bytes: Vec::try_from(numbers.f_view_dtype(Kind::Uint8)?)?,
    })
}
