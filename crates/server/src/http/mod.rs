//! The service over HTTP and JSON. `docs/api.md` is the reference.
//!
//! There is no middleware, and `/classify` does not pass through the router: each would clone and
//! box for every request, at a cost comparable to the model's.

mod admin;
pub mod body;
mod classify;
pub mod cors;
mod embed;
mod error;
mod fields;
mod json;
mod openapi;
mod pages;
mod parse;
#[cfg(feature = "fuzzing")]
pub mod properties;
mod status;
mod v2;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{AUTHORIZATION, CONNECTION};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hyper::body::Incoming;
use tower_service::Service as _;

use self::cors::Cors;
pub use self::error::{Failure, HttpError};
use crate::service::{Call, Protocol, Service};
use crate::versions::Admin;

pub static REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
static API_KEY: HeaderName = HeaderName::from_static("x-api-key");

type SharedService = State<&'static Service>;

pub struct Api {
    pub service: &'static Service,
    admin: Admin,
    cors: Cors,
    router: Router,
}

/// Whether a connection is within the cap on connections.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seat {
    Regular,
    /// Good for one request, which is refused unless it is a probe or an admin's.
    Spare,
}

/// The kinds of path that have rules of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    Classify,
    Embed,
    Infer,
    /// What the Open Inference Protocol tells of one model.
    Metadata,
    /// The playground and the API's description, which hold no data and need no key.
    Page,
    /// Health checks and scrapes, which need no key and are never shed or traced.
    Probe,
    /// Has a token of its own, and is let past the cap so that a rollback works under overload.
    Admin,
    Other,
}

impl Api {
    pub fn new(service: &'static Service, admin: Admin, cors_origins: Vec<HeaderValue>) -> Self {
        let router = pages::router()
            .route("/healthz", get(status::health))
            .route("/readyz", get(status::readiness))
            .route("/models", get(status::models))
            .route("/metrics", get(status::metrics))
            .route("/v2", get(v2::server_metadata))
            .route("/v2/health/live", get(status::health))
            .route("/v2/health/ready", get(status::readiness))
            .fallback(async || HttpError::UnknownPath)
            .method_not_allowed_fallback(async || HttpError::WrongMethod)
            .with_state(service);
        Self { service, admin, cors: Cors { origins: cors_origins }, router }
    }

    pub async fn respond(&self, request: Request<Incoming>, seat: Seat) -> Response {
        let area = Area::of(request.uri().path());
        let mut call = self.begin(Protocol::Http, area, request.headers());
        let grant = self.cors.grant(&request);

        let outcome = if grant.as_ref().is_some_and(|grant| grant.is_preflight) {
            Ok(StatusCode::NO_CONTENT.into_response())
        } else if let Err(refusal) = self.admit(area, seat, request.headers()) {
            body::discard(request.into_body());
            Err(refusal)
        } else if area == Area::Classify {
            classify::respond(self.service, &mut call, request).await
        } else {
            // Boxed, so that a request to /classify does not carry room for these.
            Box::pin(self.route(area, &mut call, request)).await
        };
        let mut response = outcome.unwrap_or_else(HttpError::into_response);

        let id = match response.extensions().get::<Failure>() {
            Some(failure) => failure.conclude(call),
            // Even a failing probe is an answer, and no error.
            None => call.conclude(StatusCode::OK.as_u16(), None),
        };
        let headers = response.headers_mut();
        if let Ok(id) = HeaderValue::try_from(id) {
            headers.insert(&REQUEST_ID, id);
        }
        self.cors.label(grant, headers);
        if self.closes_after_a_reply(seat) {
            headers.insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    async fn route(
        &self,
        area: Area,
        call: &mut Call<'_>,
        request: Request<Incoming>,
    ) -> Result<Response, HttpError> {
        match area {
            Area::Embed => embed::respond(self.service, call, request).await,
            Area::Infer | Area::Metadata => v2::respond(self.service, call, request).await,
            Area::Admin => admin::respond(self, call, request).await,
            _ => {
                let Ok(response) = self.router.clone().call(request.map(Body::new)).await;
                Ok(response)
            }
        }
    }

    /// While the server stops, this moves each client on between two of its requests.
    pub fn closes_after_a_reply(&self, seat: Seat) -> bool {
        seat == Seat::Spare || self.service.health.is_stopping()
    }

    pub fn begin(&self, protocol: Protocol, area: Area, headers: &HeaderMap) -> Call<'static> {
        let id = headers.get(&REQUEST_ID).and_then(|id| id.to_str().ok());
        let span = self.service.spans.as_ref().and_then(|spans| {
            Some(spans.begin(area.span_name()?, |name| headers.get(name)?.to_str().ok()))
        });
        self.service.begin(protocol, id, span)
    }

    pub fn admit(&self, area: Area, seat: Seat, headers: &HeaderMap) -> Result<(), HttpError> {
        let key = || headers.get(&API_KEY).map(HeaderValue::as_bytes).or_else(|| bearer(headers));
        match (area, seat) {
            (Area::Probe, _) => Ok(()),
            (Area::Admin, _) => Ok(self.admin.authenticate(bearer(headers))?),
            (_, Seat::Spare) => Err(HttpError::TooManyConnections),
            (Area::Page, Seat::Regular) => Ok(()),
            (_, Seat::Regular) => Ok(self.service.authenticate(key)?),
        }
    }
}

impl Area {
    fn of(path: &str) -> Self {
        match path {
            "/classify" => Self::Classify,
            "/embed" => Self::Embed,
            "/healthz" | "/readyz" | "/metrics" | "/v2/health/live" | "/v2/health/ready" => {
                Self::Probe
            }
            _ if path.starts_with(v2::MODELS) && path.ends_with("/infer") => Self::Infer,
            _ if path.starts_with(v2::MODELS) => Self::Metadata,
            _ if pages::has(path) => Self::Page,
            _ if path == "/admin" || path.starts_with("/admin/") => Self::Admin,
            _ => Self::Other,
        }
    }

    fn span_name(self) -> Option<&'static str> {
        match self {
            Self::Classify => Some("classify"),
            Self::Embed => Some("embed"),
            Self::Infer => Some("infer"),
            _ => None,
        }
    }
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim_start().as_bytes())
}
