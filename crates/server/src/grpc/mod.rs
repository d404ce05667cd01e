//! The service over gRPC. `proto/` defines it, and `docs/grpc.md` is the reference.
//!
//! A call is an HTTP/2 request, so it shares [`Api`]'s keys, request ids and errors.

mod decode;
mod error;
mod health;
mod inference;
mod intents;
mod messages;
mod reflection;
mod reply;
mod stream;

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue, Request, StatusCode};
use axum::response::Response;
use hyper::body::Incoming;

use self::error::GrpcError;
use self::messages::Messages;
use self::reply::unary;
use crate::http::{Api, Area, REQUEST_ID, Seat};
use crate::service::{Call, Protocol, ServiceError, before};

const GRPC: &str = "application/grpc";

const INTENTS: &str = "intent.v1.IntentService";
const INFERENCE: &str = "inference.GRPCInferenceService";
const HEALTH: &str = "grpc.health.v1.Health";
const REFLECTION: &str = "grpc.reflection.v1.ServerReflection";
const OLD_REFLECTION: &str = "grpc.reflection.v1alpha.ServerReflection";

/// When the caller stops waiting, if it ever does.
#[derive(Clone, Copy)]
struct Deadline {
    started: Instant,
    timeout: Option<Duration>,
}

/// gRPC-Web, whose content type begins the same way, is another protocol.
pub fn is_grpc(request: &Request<Incoming>) -> bool {
    let content_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    matches!(content_type.and_then(|value| value.strip_prefix(GRPC)), Some("" | "+proto"))
}

pub async fn respond(api: &'static Api, request: Request<Incoming>, seat: Seat) -> Response {
    let url = request.uri().clone();
    let method = url.path().trim_start_matches('/').split_once('/').unwrap_or_default();
    let area = area_of(method);
    let mut call = api.begin(Protocol::Grpc, area, request.headers());
    let outcome = async {
        api.admit(area, seat, request.headers())?;
        let deadline = Deadline::of(request.headers(), call.started)?;
        deadline.bound(answer(api, &mut call, method, deadline, request)).await
    };
    let (mut response, id) = match outcome.await {
        Ok(body) => (Response::new(body), call.conclude(StatusCode::OK.as_u16(), None)),
        Err(error) => {
            let (status, id) = error.conclude(call);
            (status.into_http(), id)
        }
    };
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(GRPC));
    headers.insert("grpc-accept-encoding", HeaderValue::from_static("identity"));
    if let Ok(id) = HeaderValue::try_from(id) {
        headers.insert(&REQUEST_ID, id);
    }
    response
}

fn area_of(method: (&str, &str)) -> Area {
    match method {
        (INTENTS, "Classify" | "ClassifyBulk") => Area::Classify,
        (INTENTS, "Embed") => Area::Embed,
        (INFERENCE, "ModelInfer") => Area::Infer,
        (HEALTH, _) | (INFERENCE, "ServerLive" | "ServerReady") => Area::Probe,
        (REFLECTION | OLD_REFLECTION, _) => Area::Page,
        _ => Area::Other,
    }
}

async fn answer(
    api: &'static Api,
    call: &mut Call<'_>,
    method: (&str, &str),
    deadline: Deadline,
    request: Request<Incoming>,
) -> Result<Body, GrpcError> {
    let service = api.service;
    match method {
        (REFLECTION, _) => return Ok(Box::pin(reflection::v1(service, request)).await),
        (OLD_REFLECTION, _) => return Ok(Box::pin(reflection::v1alpha(service, request)).await),
        _ => {}
    }
    let (head, body) = request.into_parts();
    let mut messages = Messages::new(service, body);
    Ok(match method {
        (INTENTS, "Classify") => {
            let request = messages.only(call).await?;
            unary(&intents::classify(service, call, request).await?)
        }
        (INTENTS, "ClassifyBulk") => {
            let request = messages.only(call).await?;
            intents::classify_bulk(service, call, request).await?
        }
        (INTENTS, "ClassifyStream") => stream::classify(api, head.headers, messages, deadline),
        (INTENTS, "Embed") => {
            let request = messages.only(call).await?;
            intents::embed(service, call, request).await?
        }
        (INTENTS, "ListModels") => unary(&intents::models(service, messages.only(call).await?)),
        (INFERENCE, "ServerLive") => unary(&inference::live(service, messages.only(call).await?)),
        (INFERENCE, "ServerReady") => unary(&inference::ready(service, messages.only(call).await?)),
        (INFERENCE, "ServerMetadata") => unary(&inference::server(messages.only(call).await?)),
        (INFERENCE, "ModelReady") => {
            unary(&inference::model_ready(service, messages.only(call).await?)?)
        }
        (INFERENCE, "ModelMetadata") => {
            unary(&inference::model(service, messages.only(call).await?)?)
        }
        (INFERENCE, "ModelInfer") => inference::infer(service, call, &mut messages).await?,
        (HEALTH, "Check") => unary(&health::check(service, messages.only(call).await?)?),
        (HEALTH, "Watch") => health::watch(service, messages.only(call).await?, deadline),
        _ => return Err(GrpcError::UnknownMethod),
    })
}

impl Deadline {
    fn of(headers: &HeaderMap, started: Instant) -> Result<Self, GrpcError> {
        let read = |value| timeout(value).ok_or(GrpcError::InvalidTimeout);
        Ok(Self { started, timeout: headers.get("grpc-timeout").map(read).transpose()? })
    }

    /// Drops `work` at the deadline, which stops it.
    async fn bound<T>(
        self,
        work: impl Future<Output = Result<T, GrpcError>>,
    ) -> Result<T, GrpcError> {
        let Some(timeout) = self.timeout else {
            return work.await;
        };
        let outcome = before(self.started + timeout, work).await;
        outcome.ok_or(ServiceError::DeadlineExceeded { timeout })?
    }
}

/// At most eight digits, and then a letter for the unit.
fn timeout(value: &HeaderValue) -> Option<Duration> {
    let (unit, digits) = value.as_bytes().split_last().filter(|(_, digits)| digits.len() <= 8)?;
    let from_count = match unit {
        b'H' => Duration::from_hours,
        b'M' => Duration::from_mins,
        b'S' => Duration::from_secs,
        b'm' => Duration::from_millis,
        b'u' => Duration::from_micros,
        b'n' => Duration::from_nanos,
        _ => return None,
    };
    str::from_utf8(digits).ok()?.parse().ok().map(from_count)
}
