use std::io;

use tch::TchError;

#[derive(Debug, thiserror::Error)]
pub enum TorchError {
    #[error(
        "CUDA needs the CUDA build of libtorch 2.11.0 ({0}); put its `lib` folder on \
         LD_LIBRARY_PATH, or use --device cpu"
    )]
    NoCudaLibrary(String),
    #[error(
        "there is no cuda:{wanted}: libtorch sees {found} GPUs; check the NVIDIA driver, or use --device cpu"
    )]
    NoSuchGpu { wanted: usize, found: usize },
    /// Only the first line, which libtorch follows with a C++ backtrace.
    #[error("libtorch failed: {}", .0.to_string().lines().next().unwrap_or_default())]
    Call(TchError),
    #[error("cannot start libtorch's thread: {0}")]
    Thread(io::Error),
    #[error("libtorch's thread has stopped")]
    Stopped,
}

impl From<TchError> for TorchError {
    fn from(error: TchError) -> Self {
        Self::Call(error)
    }
}
