//! `POST /embed`.

use axum::http::header::ALLOW;
use axum::http::{Method, Request};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use schemars::JsonSchema;
use serde::Serialize;

use super::json::{self, Results, from_model};
use super::{HttpError, body, fields};
use crate::service::{Call, Service, ServiceError, Tensors};

#[derive(Serialize, JsonSchema)]
pub struct Embedding<'a> {
    /// Of unit length. Null for a query that has no vector, such as a blank one.
    embedding: Option<&'a [f32]>,
}

pub async fn respond(
    service: &Service,
    call: &mut Call<'_>,
    request: Request<Incoming>,
) -> Result<Response, HttpError> {
    if request.method() != Method::POST {
        return Ok(([(ALLOW, "POST")], HttpError::WrongMethod).into_response());
    }
    let has_fields_in_url = fields::are_in_url(request.uri());
    let (body, _reservation) = body::read(service, call.started, request.into_body()).await?;
    if has_fields_in_url {
        return Err(HttpError::FieldsInUrl);
    }
    let (is_long, max_queries) = (body.len() > body::SMALL_BYTES, service.limits.max_queries);
    let parse = move || fields::to_embed(&body, max_queries).map(|parsed| parsed.into_owned());
    let request = service.on_worker_if(is_long, call, parse).await??;
    let is_bulk = request.queries.is_bulk();
    Ok(service.tensors(call, request, move |tensors| encode(tensors, is_bulk)).await?)
}

fn encode(tensors: &Tensors, is_bulk: bool) -> Result<Response, ServiceError> {
    let rows = tensors.embeddings()?.nonzero_rows().map(|embedding| Embedding { embedding });
    let results = Vec::from_iter(rows);
    Ok(match &results[..] {
        [only] if !is_bulk => json::response(&from_model(&tensors.model, only)),
        results => json::response(&from_model(&tensors.model, Results { results })),
    })
}
