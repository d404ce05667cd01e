use std::io;
use std::path::PathBuf;

use crate::FORMAT_VERSION;

/// Why some bytes are not a usable model.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(
        "it is truncated, or is not a model file ({0}); give a file that `intent train` wrote, or copy it again"
    )]
    Container(safetensors::SafeTensorError),
    #[error(
        "it is a safetensors file, but not one that `intent train` wrote; to learn from a pretrained encoder, give its folder to --teacher"
    )]
    Foreign,
    #[error(
        "it has format version {0}, and this build reads only version {FORMAT_VERSION}; upgrade intentd"
    )]
    FormatVersion(u64),
    #[error("its checksum does not match, so it was altered or damaged; copy it again")]
    Checksum,
    #[error(
        "it is a transformer, which only libtorch can run; use the binaries from `make build`, \
         or train a model without --arch transformer"
    )]
    NeedsLibtorch,
    #[error("its manifest cannot be read ({0}); if a newer release wrote it, upgrade intentd")]
    Manifest(serde_json::Error),
    #[error(transparent)]
    Text(#[from] intent_text::TextError),
    #[error("{0}")]
    Invalid(String),
}

// Not `#[from]`, which makes the cause a source too, so that a report would print it twice.
impl From<safetensors::SafeTensorError> for ModelError {
    fn from(cause: safetensors::SafeTensorError) -> Self {
        Self::Container(cause)
    }
}

impl From<serde_json::Error> for ModelError {
    fn from(cause: serde_json::Error) -> Self {
        Self::Manifest(cause)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot read the model {}: {cause}; check the path", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("refusing the model {}: {cause}", path.display())]
    Refused { path: PathBuf, cause: ModelError },
    #[error("cannot write the model {}: {cause}; name a file in a folder that exists, is writable and has room", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

/// Returns [`ModelError::Invalid`] with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::ModelError::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;
