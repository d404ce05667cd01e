//! What the server says about itself.

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use super::{HttpError, SharedService, json};
use crate::service::ModelList;

#[derive(Serialize, JsonSchema)]
pub struct Liveness {
    live: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Readiness {
    ready: bool,
}

pub async fn health(State(service): SharedService) -> Response {
    let live = service.health.is_live();
    verdict(live, &Liveness { live })
}

pub async fn readiness(State(service): SharedService) -> Response {
    let ready = service.health.is_ready();
    verdict(ready, &Readiness { ready })
}

pub async fn models(State(service): SharedService) -> Response {
    json::response(&ModelList::of(&service.catalog.snapshot(), service.catalog.default_model()))
}

pub async fn metrics(State(service): SharedService) -> Result<Response, HttpError> {
    let text = service.metrics.render(service.health.is_ready())?;
    Ok(([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text).into_response())
}

fn verdict(holds: bool, body: &impl Serialize) -> Response {
    let status = if holds { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (status, json::response(body)).into_response()
}
