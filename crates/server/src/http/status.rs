//! What the server says about itself.

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use intent_model::Head;
use intent_registry::{Canary, Problem, Served, Version};
use serde::Serialize;
use serde_json::json;

use super::{HttpError, SharedService, json};
use crate::service::ServedModel;

#[derive(Serialize)]
struct ModelList<'a> {
    models: Vec<ModelSummary<'a>>,
    problems: &'a [Problem],
}

#[derive(Serialize)]
struct ModelSummary<'a> {
    name: &'a str,
    version: u64,
    pinned: bool,
    canary: Option<Canary>,
    shadow: Option<Version>,
    architecture: &'a str,
    backend: &'a str,
    labels: &'a [String],
    multi_label: bool,
    out_of_scope: Option<&'a str>,
    parents: Option<&'a [String]>,
}

pub async fn health(State(service): SharedService) -> Response {
    verdict("live", service.health.is_live())
}

pub async fn readiness(State(service): SharedService) -> Response {
    verdict("ready", service.health.is_ready())
}

pub async fn models(State(service): SharedService) -> Response {
    let snapshot = service.catalog.snapshot();
    let models = snapshot.models.values().map(summarise).collect();
    json::response(&ModelList { models, problems: &snapshot.problems })
}

pub async fn metrics(State(service): SharedService) -> Result<Response, HttpError> {
    let text = service.metrics.render(service.health.is_ready())?;
    Ok(([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text).into_response())
}

fn verdict(question: &str, holds: bool) -> Response {
    let status = if holds { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (status, json::response(&json!({ question: holds }))).into_response()
}

fn summarise(served: &Served<ServedModel>) -> ModelSummary<'_> {
    let Served { live, pinned, canary, shadow } = served;
    let model = &live.model;
    let manifest = model.loaded.manifest();
    let labels = &manifest.labels;
    ModelSummary {
        name: &model.name,
        version: model.version,
        pinned: *pinned,
        canary: canary
            .as_ref()
            .map(|&(ref canary, percent)| Canary { version: canary.version, percent }),
        shadow: shadow.as_ref().map(|shadow| shadow.version),
        architecture: &manifest.training.architecture,
        backend: model.loaded.describe(),
        labels: &labels.names,
        multi_label: labels.head == Head::Sigmoid,
        out_of_scope: labels.out_of_scope.map(|id| labels.name(id)),
        parents: labels.taxonomy.as_ref().map(|taxonomy| taxonomy.parents.as_slice()),
    }
}
