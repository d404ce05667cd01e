//! What the server says about itself.

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use intent_model::Head;
use serde::Serialize;
use serde_json::json;

use super::{HttpError, SharedService, json};
use crate::service::ServedModel;

#[derive(Serialize)]
struct ModelList<'a> {
    models: Vec<ModelSummary<'a>>,
}

#[derive(Serialize)]
struct ModelSummary<'a> {
    name: &'a str,
    version: u64,
    architecture: &'a str,
    backend: String,
    labels: &'a [String],
    multi_label: bool,
    out_of_scope: Option<&'a str>,
    parents: Option<&'a [String]>,
}

pub async fn health() -> Response {
    json::response(&json!({ "live": true }))
}

/// The port opens only once the model has loaded, and closes when shutdown begins.
pub async fn readiness() -> Response {
    json::response(&json!({ "ready": true }))
}

pub async fn models(State(service): SharedService) -> Response {
    json::response(&ModelList { models: service.catalog.iter().map(summarise).collect() })
}

pub async fn metrics(State(service): SharedService) -> Response {
    match service.metrics.render() {
        Ok(text) => ([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text).into_response(),
        Err(error) => HttpError::from(error).respond(&service.metrics),
    }
}

fn summarise(model: &ServedModel) -> ModelSummary<'_> {
    let manifest = model.classifier.manifest();
    let labels = &manifest.labels;
    ModelSummary {
        name: &model.name,
        version: model.version,
        architecture: &manifest.training.architecture,
        backend: model.classifier.describe_executor(),
        labels: &labels.names,
        multi_label: labels.head == Head::Sigmoid,
        out_of_scope: labels.out_of_scope.map(|id| labels.name(id)),
        parents: labels.taxonomy.as_ref().map(|taxonomy| taxonomy.parents.as_slice()),
    }
}
