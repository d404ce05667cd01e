//! What the protocol tells of the server and of a model.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{BYTES, FP32, Output, input};
use crate::service::{Service, ServiceError};

const SERVER: &str = env!("CARGO_PKG_NAME");
const ANY_COUNT: i64 = -1;

#[derive(Serialize, JsonSchema)]
pub struct ServerMetadata {
    pub name: &'static str,
    pub version: &'static str,
    pub extensions: &'static [&'static str],
}

#[derive(Serialize, JsonSchema)]
pub struct ModelMetadata {
    pub name: String,
    /// Those that are loaded, beginning with the live one.
    pub versions: Vec<String>,
    pub platform: &'static str,
    pub inputs: Vec<TensorMetadata>,
    pub outputs: Vec<TensorMetadata>,
    pub properties: Properties,
}

#[derive(Serialize, JsonSchema)]
pub struct TensorMetadata {
    pub name: &'static str,
    pub datatype: &'static str,
    /// -1 stands for the number of queries.
    pub shape: Vec<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Properties {
    /// The columns of `probabilities`. A JSON list in a string, since a property must be a string.
    pub labels: String,
}

impl ServerMetadata {
    pub const OURS: Self = Self {
        name: SERVER,
        version: env!("CARGO_PKG_VERSION"),
        extensions: &["binary_tensor_data", "classification"],
    };
}

impl ModelMetadata {
    /// Of the live version, unless another is named.
    pub fn of(service: &Service, name: &str, version: Option<u64>) -> Result<Self, ServiceError> {
        let (model, versions) = service.catalog.look_up(name, version)?;
        let outputs = Output::of(&model).map(|output| {
            let (datatype, width) = match output {
                Output::Label | Output::Classes(_) => (BYTES, None),
                Output::Probabilities => (FP32, Some(model.labels().len())),
                Output::Embedding => (FP32, model.embedding_size()),
            };
            TensorMetadata::new(output.name(), datatype, width)
        });
        Ok(Self {
            name: model.name.clone(),
            versions: versions.iter().map(u64::to_string).collect(),
            platform: SERVER,
            inputs: vec![TensorMetadata::new(input::NAME, BYTES, None)],
            outputs: outputs.collect(),
            properties: Properties { labels: json!(model.labels()).to_string() },
        })
    }
}

impl TensorMetadata {
    fn new(name: &'static str, datatype: &'static str, width: Option<usize>) -> Self {
        let shape = [ANY_COUNT].into_iter().chain(width.map(|width| width as i64)).collect();
        Self { name, datatype, shape }
    }
}
