//! `GET` and `POST /classify`.

use axum::http::header::ALLOW;
use axum::http::{Method, Request};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;

use super::json::JsonReplies;
use super::{HttpError, body, fields};
use crate::service::{Call, Service};

pub async fn respond(
    service: &Service,
    call: &mut Call<'_>,
    request: Request<Incoming>,
) -> Result<Response, HttpError> {
    let replies: JsonReplies = match *request.method() {
        Method::POST => answer_body(service, call, request).await?,
        Method::GET | Method::HEAD => {
            let fields = fields::from_url(request.uri().query().unwrap_or_default())?;
            service.classify(call, fields).await?
        }
        _ => return Ok(([(ALLOW, "GET,HEAD,POST")], HttpError::WrongMethod).into_response()),
    };
    Ok(replies.into_response())
}

/// The body is JSON whatever its content type, since `curl -d` calls everything a form.
async fn answer_body(
    service: &Service,
    call: &mut Call<'_>,
    request: Request<Incoming>,
) -> Result<JsonReplies, HttpError> {
    let has_fields_in_url = request.uri().query().is_some_and(|fields| !fields.is_empty());
    let (body, _reservation) = body::read(service, call.started, request.into_body()).await?;
    if has_fields_in_url {
        return Err(HttpError::FieldsInUrl);
    }
    let max_queries = service.limits.max_queries;
    let request = if body.len() <= body::SMALL_BYTES {
        fields::from_json(&body, max_queries)?
    } else {
        let parse = move || fields::from_json(&body, max_queries).map(|parsed| parsed.into_owned());
        service.on_worker(call, parse).await??
    };
    Ok(service.classify(call, request).await?)
}
