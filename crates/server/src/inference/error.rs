use crate::service::ServiceError;

/// What is wrong with an inference request.
#[derive(Debug, thiserror::Error)]
pub enum TensorError {
    #[error("a version is a whole number, and `{0}` is not")]
    Version(String),
    #[error("the request must have one input, `text`")]
    NotOneInput,
    #[error("there is no input named `{0}`; the one input is `text`")]
    UnknownInput(String),
    #[error("`text` must have the datatype BYTES, not {0}")]
    Datatype(String),
    #[error("`text` must have the shape [N] or [N, 1], for N queries")]
    Shape,
    #[error("the shape of `text` says {expected} queries, and its contents have {found}")]
    TooFew { expected: usize, found: usize },
    #[error("the shape of `text` says {expected} queries, and its contents have more")]
    TooMany { expected: usize },
    #[error("text[{index}] runs past the end of the contents; each needs a 4-byte length first")]
    Truncated { index: usize },
    #[error("text[{index}] is not a string of UTF-8")]
    NotText { index: usize },
    #[error("`text` must have its contents once: either as a list of strings, or as raw bytes")]
    Contents,
    #[error(
        "Inference-Header-Content-Length must be a number of bytes, and at most the body's, \
         which must not be compressed"
    )]
    HeaderLength,
    #[error("`binary_data_size` is {declared}, and {found} bytes follow the JSON")]
    BinarySize { declared: u64, found: usize },
    #[error("there is no output named `{0}`; there are `label`, `probabilities` and `embedding`")]
    UnknownOutput(String),
    #[error("the output `{0}` is asked for twice")]
    RepeatedOutput(&'static str),
    #[error("only `probabilities` takes the parameter `classification`")]
    Classification,
    #[error("the parameter `{name}` must be {expected}")]
    Parameter { name: &'static str, expected: &'static str },
    #[error(transparent)]
    Limit(#[from] ServiceError),
}
