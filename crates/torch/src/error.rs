use intent_model::{ExecutorError, ModelError};
use tch::TchError;

use crate::TransformerError;

#[derive(Debug, thiserror::Error)]
pub enum TorchError {
    #[error(
        "CUDA needs the CUDA build of libtorch 2.11.0 ({0}); set it up with scripts/setup-cuda, \
         as docs/gpu.md describes, or use --device cpu"
    )]
    NoCudaLibrary(String),
    #[error(
        "there is no cuda:{wanted}: libtorch sees {found} GPUs; check the NVIDIA driver, or use --device cpu"
    )]
    NoSuchGpu { wanted: usize, found: usize },
    /// Only the first line, which libtorch follows with a C++ backtrace.
    #[error("libtorch failed: {}", .0.to_string().lines().next().unwrap_or_default())]
    Call(TchError),
    #[error("its transformer is unusable: {0}")]
    Transformer(Box<TransformerError>),
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl From<TchError> for TorchError {
    fn from(error: TchError) -> Self {
        Self::Call(error)
    }
}

impl From<TransformerError> for TorchError {
    fn from(error: TransformerError) -> Self {
        match error {
            TransformerError::Torch(error) => error,
            other => Self::Transformer(other.into()),
        }
    }
}

impl From<TorchError> for ExecutorError {
    fn from(error: TorchError) -> Self {
        Self(error.to_string())
    }
}
