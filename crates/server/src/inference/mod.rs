//! The Open Inference Protocol, version 2, apart from how REST and gRPC spell it.

mod error;
pub mod input;
mod metadata;
mod output;

use std::borrow::Cow;
use std::time::Duration;

pub use self::error::TensorError;
pub use self::metadata::{ModelMetadata, ServerMetadata, TensorMetadata};
pub use self::output::{Contents, Output, OutputTensor, Selection};
use crate::service::Request;

const BYTES: &str = "BYTES";
const FP32: &str = "FP32";

pub struct Inference {
    pub model: String,
    pub version: Option<u64>,
    pub queries: Vec<String>,
    pub selection: Selection,
    pub threshold: Option<f32>,
    pub key: Option<String>,
    /// In microseconds, as in Triton, where 0 is none.
    pub timeout: Option<u64>,
}

impl Inference {
    pub fn into_request(self) -> (Request<'static>, Selection) {
        let request = Request {
            model: Some(self.model.into()),
            version: self.version,
            key: self.key.map(Cow::from),
            top_k: Some(1),
            threshold: self.threshold,
            outputs: self.selection.needs(),
            timeout: self.timeout.filter(|&time| time > 0).map(Duration::from_micros),
            ..Request::new(self.queries.into())
        };
        (request, self.selection)
    }
}

/// The protocol's versions are strings, and an empty one leaves the choice to the server.
pub fn version(text: &str) -> Result<Option<u64>, TensorError> {
    let number = (!text.is_empty()).then(|| text.parse()).transpose();
    number.map_err(|_| TensorError::Version(text.into()))
}
