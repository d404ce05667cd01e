//! The model file: safetensors, with the manifest under one metadata key.
//! `docs/model-file.md` specifies it.

mod disk;
mod envelope;
mod tensors;
mod transformer;
mod whole;

use bytes::Bytes;
use safetensors::SafeTensors;

pub use self::whole::{check_writable, write_whole};
use crate::{AnyModel, AnyNetwork, Model, ModelError};

pub const FORMAT_VERSION: u64 = 1;

impl AnyModel {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        Self::from_shared(&Bytes::copy_from_slice(bytes))
    }

    /// The model's tables stay in `bytes`, so that a large file is not in memory twice.
    pub fn from_shared(bytes: &Bytes) -> Result<Self, ModelError> {
        let manifest = envelope::open(bytes)?;
        let file = SafeTensors::deserialize(bytes)?;
        match &manifest.network {
            AnyNetwork::Transformer(spec) => {
                transformer::read(&file, bytes, manifest.with_network(*spec)).map(Self::Transformer)
            }
            AnyNetwork::Compact(spec) => {
                let manifest = manifest.with_network(spec.clone());
                let vocabulary = tensors::read_vocabulary(&file)?;
                let model = Model::assemble(manifest, vocabulary.into(), |manifest, encoder| {
                    tensors::read_weights(&file, bytes, &manifest.network, encoder.dimensions())
                });
                model.map(Self::Compact)
            }
        }
    }

    /// The same model always gives the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ModelError> {
        let tensors = match self {
            Self::Compact(model) => tensors::of(model.encoder().vocabulary(), model.weights()),
            Self::Transformer(model) => transformer::tensors_of(model),
        };
        envelope::seal(&self.manifest(), tensors)
    }

    fn into_compact(self) -> Result<Model, ModelError> {
        match self {
            Self::Compact(model) => Ok(model),
            Self::Transformer(_) => Err(ModelError::NeedsLibtorch),
        }
    }
}

/// As [`AnyModel`]'s, for code that has only the CPU engine, and so refuses a transformer.
impl Model {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        AnyModel::from_bytes(bytes)?.into_compact()
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, ModelError> {
        AnyModel::from(self.clone()).to_bytes()
    }
}
