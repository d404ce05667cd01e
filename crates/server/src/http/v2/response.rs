//! An inference response's body: JSON, and then any outputs that were wanted as raw bytes.

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use super::JSON_LENGTH;
use crate::http::json;
use crate::inference::{Contents, OutputTensor, Selection};
use crate::service::{ServiceError, Tensors};

/// How a request wants its response.
pub struct Form {
    pub id: Option<String>,
    /// Whether outputs are raw bytes, apart from those named in `exceptions`.
    pub binary: bool,
    pub exceptions: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct InferResponse<'a> {
    model_name: &'a str,
    model_version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    outputs: Vec<ResponseOutput<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ResponseOutput<'a> {
    name: &'static str,
    datatype: &'static str,
    shape: Vec<i64>,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Place<'a> {
    Data(Contents<'a>),
    /// The contents follow the JSON.
    Parameters {
        binary_data_size: usize,
    },
}

impl Form {
    pub fn encode(
        &self,
        selection: &Selection,
        tensors: &Tensors,
    ) -> Result<Response, ServiceError> {
        let mut raw_outputs = Vec::new();
        let output = |OutputTensor { name, shape, contents }| {
            let datatype = contents.datatype();
            let place = if self.binary == self.exceptions.iter().any(|output| output == name) {
                Place::Data(contents)
            } else {
                Place::Parameters {
                    binary_data_size: raw_outputs.push_mut(contents.to_raw()).len(),
                }
            };
            ResponseOutput { name, datatype, shape, place }
        };
        let response = InferResponse {
            model_name: &tensors.model.name,
            model_version: tensors.model.version.to_string(),
            id: self.id.as_deref(),
            outputs: selection.tensors(tensors)?.into_iter().map(output).collect(),
        };
        if raw_outputs.is_empty() {
            return Ok(json::response(&response));
        }
        let mut body = Vec::new();
        json::append(&mut body, &response);
        let json_length = [(JSON_LENGTH.clone(), body.len())];
        raw_outputs.iter().for_each(|raw| body.extend_from_slice(raw));
        Ok(([(CONTENT_TYPE, "application/octet-stream")], json_length, body).into_response())
    }
}
