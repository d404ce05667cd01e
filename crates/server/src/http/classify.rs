//! `GET` and `POST /classify`.

use axum::http::header::ALLOW;
use axum::http::{HeaderName, HeaderValue, Method, Request};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;

use super::json::JsonReplies;
use super::{HttpError, body, fields};
use crate::service::{Call, Service};

static SERVER_TIMING: HeaderName = HeaderName::from_static("server-timing");

pub async fn respond(
    service: &Service,
    call: &mut Call<'_>,
    request: Request<Incoming>,
) -> Result<Response, HttpError> {
    match *request.method() {
        Method::POST => answer_body(service, call, request).await,
        Method::GET | Method::HEAD => {
            let fields = fields::from_url(request.uri().query().unwrap_or_default())?;
            let explain = fields.explain;
            Ok(finish(service.classify(call, fields).await?, explain, call))
        }
        _ => Ok(([(ALLOW, "GET,HEAD,POST")], HttpError::WrongMethod).into_response()),
    }
}

/// The body is JSON whatever its content type, since `curl -d` calls everything a form.
async fn answer_body(
    service: &Service,
    call: &mut Call<'_>,
    request: Request<Incoming>,
) -> Result<Response, HttpError> {
    let has_fields_in_url = fields::are_in_url(request.uri());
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
    let explain = request.explain;
    Ok(finish(service.classify(call, request).await?, explain, call))
}

/// Only an explanation says how long it took, so that no other request pays for the header.
fn finish(replies: JsonReplies, explain: bool, call: &Call<'_>) -> Response {
    let mut response = replies.into_response();
    if explain {
        let timing = format!("total;dur={:.3}", call.started.elapsed().as_secs_f64() * 1000.0);
        let timing = HeaderValue::try_from(timing).expect("it is plain ASCII");
        response.headers_mut().insert(&SERVER_TIMING, timing);
    }
    response
}
