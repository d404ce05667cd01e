//! The Open Inference Protocol over gRPC.

use std::collections::HashMap;

use axum::body::Body;
use intent_proto::inference as proto;
use proto::infer_parameter::ParameterChoice;
use proto::model_infer_response::InferOutputTensor;

use super::decode::{self, fields};
use super::reply::unary;
use super::{GrpcError, Messages};
use crate::http::body::SMALL_BYTES;
use crate::inference::{
    self, Inference, ModelMetadata, OutputTensor, Selection, ServerMetadata, TensorError,
    TensorMetadata, input,
};
use crate::service::{Call, Service, Tensors};

struct Parameters(HashMap<String, proto::InferParameter>);

pub fn live(service: &Service, _: proto::ServerLiveRequest) -> proto::ServerLiveResponse {
    proto::ServerLiveResponse { live: service.health.is_live() }
}

pub fn ready(service: &Service, _: proto::ServerReadyRequest) -> proto::ServerReadyResponse {
    proto::ServerReadyResponse { ready: service.health.is_ready() }
}

pub fn server(_: proto::ServerMetadataRequest) -> proto::ServerMetadataResponse {
    let ServerMetadata { name, version, extensions } = ServerMetadata::OURS;
    let extensions = extensions.iter().map(|&extension| extension.into()).collect();
    proto::ServerMetadataResponse { name: name.into(), version: version.into(), extensions }
}

pub fn model_ready(
    service: &Service,
    proto::ModelReadyRequest { name, version }: proto::ModelReadyRequest,
) -> Result<proto::ModelReadyResponse, GrpcError> {
    let ready = service.catalog.look_up(&name, inference::version(&version)?).is_ok();
    Ok(proto::ModelReadyResponse { ready })
}

pub fn model(
    service: &Service,
    proto::ModelMetadataRequest { name, version }: proto::ModelMetadataRequest,
) -> Result<proto::ModelMetadataResponse, GrpcError> {
    let ModelMetadata { name, versions, platform, inputs, outputs, properties } =
        ModelMetadata::of(service, &name, inference::version(&version)?)?;
    let tensor = |TensorMetadata { name, datatype, shape }| {
        let (name, datatype) = (name.into(), datatype.into());
        proto::model_metadata_response::TensorMetadata { name, datatype, shape }
    };
    Ok(proto::ModelMetadataResponse {
        name,
        versions,
        platform: platform.into(),
        inputs: inputs.into_iter().map(tensor).collect(),
        outputs: outputs.into_iter().map(tensor).collect(),
        properties: [("labels".into(), properties.labels)].into(),
    })
}

/// The outputs are always raw, which is the only form that every client reads.
pub async fn infer(
    service: &Service,
    call: &mut Call<'_>,
    messages: &mut Messages,
) -> Result<Body, GrpcError> {
    let encoded = messages.only_encoded(call).await?;
    let (is_long, limit) = (encoded.len() > SMALL_BYTES, service.limits.max_queries);
    let (inference, id) =
        service.on_worker_if(is_long, call, move || parse(&encoded, limit)).await??;
    let (request, selection) = inference.into_request();
    let encode = move |tensors: &Tensors| {
        let output = |OutputTensor { name, shape, contents }| {
            let (name, datatype) = (name.into(), contents.datatype().into());
            (InferOutputTensor { name, datatype, shape }, contents.to_raw())
        };
        let (outputs, raw_output_contents) =
            selection.tensors(tensors)?.into_iter().map(output).unzip();
        Ok(unary(&proto::ModelInferResponse {
            model_name: tensors.model.name.clone(),
            model_version: tensors.model.version.to_string(),
            id,
            outputs,
            raw_output_contents,
        }))
    };
    Ok(service.tensors(call, request, encode).await?)
}

/// Also returns the request's own id.
fn parse(encoded: &[u8], max_queries: usize) -> Result<(Inference, String), GrpcError> {
    let request: proto::ModelInferRequest = decode::bounded(encoded, items(encoded), max_queries)?;
    let [text] = <[_; 1]>::try_from(request.inputs).map_err(|_| TensorError::NotOneInput)?;
    let count = input::count(&text.name, &text.datatype, &text.shape, max_queries)?;
    let elements = text.contents.unwrap_or_default().bytes_contents;
    let queries = match &request.raw_input_contents[..] {
        [] => input::from_elements(elements, count),
        [raw] if elements.is_empty() => input::from_raw(raw, count),
        _ => Err(TensorError::Contents),
    }?;
    let mut selection = Selection::default();
    for output in request.outputs {
        selection.add(&output.name, Parameters(output.parameters).whole("classification")?)?;
    }
    let parameters = Parameters(request.parameters);
    let inference = Inference {
        model: request.model_name,
        version: inference::version(&request.model_version)?,
        queries,
        selection,
        threshold: parameters.number("threshold")?,
        key: parameters.text("key")?,
        timeout: parameters.whole("timeout")?,
    };
    Ok((inference, request.id))
}

/// At least as many as the lists of an encoded `ModelInferRequest` have in all.
fn items(request: &[u8]) -> usize {
    const INPUTS: u32 = 5;
    const OUTPUTS: u32 = 6;
    const SHAPE: u32 = 3;
    const CONTENTS: u32 = 5;
    let in_input = |(number, contents): (u32, &[u8])| match number {
        SHAPE => 1 + contents.len(),
        CONTENTS => 1 + fields(contents).count(),
        _ => 1,
    };
    let in_request = |(number, contents)| match number {
        INPUTS => 1 + fields(contents).map(in_input).sum::<usize>(),
        OUTPUTS => 1 + fields(contents).count(),
        _ => 1,
    };
    fields(request).map(in_request).sum()
}

impl Parameters {
    fn whole(&self, name: &'static str) -> Result<Option<u64>, TensorError> {
        self.read(name, "a whole number", |value| match *value {
            ParameterChoice::Int64Param(number) => number.try_into().ok(),
            ParameterChoice::Uint64Param(number) => Some(number),
            _ => None,
        })
    }

    /// Some clients can send a fraction only as a string.
    fn number(&self, name: &'static str) -> Result<Option<f32>, TensorError> {
        self.read(name, "a number", |value| match value {
            ParameterChoice::DoubleParam(number) => Some(*number as f32),
            ParameterChoice::Int64Param(number) => Some(*number as f32),
            ParameterChoice::Uint64Param(number) => Some(*number as f32),
            ParameterChoice::StringParam(text) => text.parse().ok(),
            ParameterChoice::BoolParam(_) => None,
        })
    }

    fn text(&self, name: &'static str) -> Result<Option<String>, TensorError> {
        self.read(name, "a string", |value| match value {
            ParameterChoice::StringParam(text) => Some(text.clone()),
            _ => None,
        })
    }

    fn read<T>(
        &self,
        name: &'static str,
        expected: &'static str,
        convert: impl Fn(&ParameterChoice) -> Option<T>,
    ) -> Result<Option<T>, TensorError> {
        let value = self.0.get(name).and_then(|parameter| parameter.parameter_choice.as_ref());
        value
            .map(|value| convert(value).ok_or(TensorError::Parameter { name, expected }))
            .transpose()
    }
}
