//! The Open Inference Protocol over REST.

pub mod request;
mod response;

use axum::http::header::ALLOW;
use axum::http::{HeaderName, Method, Request};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::request::InferRequest;
pub use self::response::InferResponse;
use super::{HttpError, body, json};
use crate::inference::{self, ModelMetadata, ServerMetadata};
use crate::service::{Call, Service};

pub const MODELS: &str = "/v2/models/";

/// How much of a body is JSON, when binary tensors follow it.
pub static JSON_LENGTH: HeaderName = HeaderName::from_static("inference-header-content-length");

#[derive(Serialize, JsonSchema)]
pub struct ModelReadiness<'a> {
    name: &'a str,
    /// Always true, since a version that is not loaded is not found.
    ready: bool,
}

pub async fn server_metadata() -> Response {
    json::response(&ServerMetadata::OURS)
}

/// Answers any path under [`MODELS`].
pub async fn respond(
    service: &Service,
    call: &mut Call<'_>,
    request: Request<Incoming>,
) -> Result<Response, HttpError> {
    let (head, body) = request.into_parts();
    // No name needs percent-encoding, so none is decoded.
    let segments = Vec::from_iter(head.uri.path()[MODELS.len()..].splitn(5, '/'));
    let (name, version, action) = match segments[..] {
        [name, "versions", version, ref action @ ..] => (name, version, action),
        [name, ref action @ ..] => (name, "", action),
        [] => return Err(HttpError::UnknownPath),
    };
    let version = inference::version(version)?;
    Ok(match (action, head.method) {
        ([], Method::GET | Method::HEAD) => {
            json::response(&ModelMetadata::of(service, name, version)?)
        }
        (["ready"], Method::GET | Method::HEAD) => {
            service.catalog.look_up(name, version)?;
            json::response(&ModelReadiness { name, ready: true })
        }
        (["infer"], Method::POST) => {
            let (body, _reservation) = body::read(service, call.started, body).await?;
            let (model, json_length) = (name.into(), head.headers.get(&JSON_LENGTH).cloned());
            let (is_long, limit) = (body.len() > body::SMALL_BYTES, service.limits.max_queries);
            let parse = move || request::parse(&body, json_length.as_ref(), model, version, limit);
            let (inference, form) = service.on_worker_if(is_long, call, parse).await??;
            let (request, selection) = inference.into_request();
            service.tensors(call, request, move |tensors| form.encode(&selection, tensors)).await?
        }
        ([] | ["ready"], _) => ([(ALLOW, "GET,HEAD")], HttpError::WrongMethod).into_response(),
        (["infer"], _) => ([(ALLOW, "POST")], HttpError::WrongMethod).into_response(),
        _ => return Err(HttpError::UnknownPath),
    })
}
