//! A transformer's tokenizer and weights as named tensors.

use std::collections::BTreeMap;

use bytes::Bytes;
use safetensors::{Dtype, SafeTensors};

use super::tensors::{Tensor, Tensors, read_linear, read_table, read_text};
use crate::error::require;
use crate::{
    HalfTensor, Manifest, ModelError, TransformerModel, TransformerSpec, TransformerWeights,
};

const TOKENIZER: &str = "tokenizer";
const PIECE_TABLE: &str = "pieces";
const HEAD: &str = "head.0";
const ENCODER_PREFIX: &str = "transformer.";

pub fn tensors_of(model: &TransformerModel) -> Tensors<'_> {
    let TransformerWeights { pieces, encoder, head } = model.weights();
    let mut tensors = vec![(TOKENIZER.into(), Tensor::list(model.tokenizer().as_bytes()))];
    tensors.extend(Tensor::table(PIECE_TABLE, pieces));
    tensors.extend(Tensor::linear(&HEAD, head));
    for (name, tensor) in encoder {
        tensors.push((format!("{ENCODER_PREFIX}{name}"), Tensor::half(tensor)));
    }
    tensors
}

pub fn read(
    file: &SafeTensors<'_>,
    bytes: &Bytes,
    manifest: Manifest<TransformerSpec>,
) -> Result<TransformerModel, ModelError> {
    let mut encoder = BTreeMap::new();
    for (full_name, tensor) in file.iter() {
        if let Some(name) = full_name.strip_prefix(ENCODER_PREFIX) {
            require!(tensor.dtype() == Dtype::F16, "{full_name} is not of type F16");
            let (shape, bytes) = (tensor.shape().into(), tensor.data().into());
            encoder.insert(name.into(), HalfTensor { shape, bytes });
        }
    }
    let weights = TransformerWeights {
        pieces: read_table(file, bytes, PIECE_TABLE, manifest.network.width)?,
        head: read_linear(file, &HEAD, manifest.head_shape())?,
        encoder,
    };
    TransformerModel::new(manifest, read_text(file, TOKENIZER)?.into(), weights.into())
}
