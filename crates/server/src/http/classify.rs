//! `GET` and `POST /classify`.

use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::Uri;
use axum::response::Response;

use super::json::JsonReplies;
use super::{HttpError, SharedService, body, fields};
use crate::service::Service;

/// A body up to this size parses in tens of microseconds. A longer one is parsed on a worker.
const INLINE_BODY_BYTES: usize = 16 * 1024;

pub async fn get(State(service): SharedService, url: Uri) -> Response {
    let started = Instant::now();
    conclude(service, started, answer_url(service, &url).await)
}

/// The body is JSON whatever its content type, since `curl -d` calls everything a form.
pub async fn post(State(service): SharedService, request: Request) -> Response {
    let started = Instant::now();
    conclude(service, started, answer_body(service, request).await)
}

async fn answer_url(service: &Service, url: &Uri) -> Result<JsonReplies, HttpError> {
    let request = fields::from_url(url.query().unwrap_or_default())?;
    Ok(service.classify(request).await?)
}

async fn answer_body(service: &Service, request: Request) -> Result<JsonReplies, HttpError> {
    let has_fields_in_url = request.uri().query().is_some_and(|fields| !fields.is_empty());
    let body = body::read(request.into_body(), service.limits.max_body_bytes).await?;
    if has_fields_in_url {
        return Err(HttpError::FieldsInUrl);
    }
    let max_queries = service.limits.max_queries;
    let request = if body.len() <= INLINE_BODY_BYTES {
        fields::from_json(&body, max_queries)?
    } else {
        let parse = move || fields::from_json(&body, max_queries).map(|parsed| parsed.into_owned());
        service.on_worker(parse).await??
    };
    Ok(service.classify(request).await?)
}

fn conclude(
    service: &Service,
    started: Instant,
    outcome: Result<JsonReplies, HttpError>,
) -> Response {
    match outcome {
        Ok(replies) => {
            service.metrics.record_answer(started.elapsed());
            replies.into_response()
        }
        Err(error) => error.respond(&service.metrics),
    }
}
