//! The one place where errors become responses.

use std::str::Utf8Error;
use std::time::Duration;

use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use intent_classifier::QueryError;
use intent_registry::Error as RepositoryError;
use schemars::JsonSchema;
use serde::Serialize;

use super::json;
use crate::inference::TensorError;
use crate::service::{Call, ServiceError};
use crate::versions::AdminError;

/// A message can quote the request, which can be megabytes long.
const MAX_MESSAGE_BYTES: usize = 400;

/// The messages are for the caller alone: some quote what was sent, and so are never logged.
#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    #[error("there is no such path; try /classify, or see /docs for all of them")]
    UnknownPath,
    #[error("this path does not take that method; the Allow header lists those that it does")]
    WrongMethod,
    #[error("the body has more than {limit} bytes; split the request")]
    BodyTooLarge { limit: usize },
    #[error("the body ended early, or its chunks are malformed")]
    BrokenBody,
    #[error("the body did not arrive within {timeout:?}")]
    SlowBody { timeout: Duration },
    #[error("the server has too many connections; try again shortly")]
    TooManyConnections,
    #[error("the body is not UTF-8: {0}")]
    BodyNotUtf8(Utf8Error),
    #[error("the URL's percent-encoded bytes are not UTF-8")]
    UrlNotUtf8,
    #[error(r#"the body must be a JSON object, such as {{"query": "time in lisbon"}}"#)]
    NotAnObject,
    #[error("the body is not valid JSON: {0}")]
    MalformedJson(serde_json::Error),
    #[error("{0}")]
    InvalidField(String),
    #[error("a POST takes its fields in the body, not in the URL")]
    FieldsInUrl,
    #[error("`queries` goes in the JSON body of a POST, not in the URL")]
    BulkInUrl,
    #[error("the request needs `query` (or `q`), or a list of `queries`")]
    NoQuery,
    #[error("the request has both `query` and `queries`; send only one")]
    QueryAndQueries,
    #[error("the metrics cannot be encoded: {0}")]
    Metrics(#[from] prometheus::Error),
    #[error(transparent)]
    Tensor(#[from] TensorError),
    #[error(transparent)]
    Service(#[from] ServiceError),
    #[error(transparent)]
    Admin(#[from] AdminError),
}

/// Why a request has no answer.
// It also travels with its response, to where the request is logged and counted.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Failure {
    #[serde(skip)]
    pub status: StatusCode,
    /// A sentence that names the cause.
    #[serde(rename = "error")]
    pub message: String,
    /// A name that programs can match on, such as `unknown_model`.
    pub code: &'static str,
}

impl Failure {
    pub fn new((status, code): (StatusCode, &'static str), cause: &impl ToString) -> Self {
        Self { status, code, message: abridged(cause.to_string()) }
    }

    /// Ends `call`, and returns its id. Only the server's own failures are logged, since only they
    /// quote nothing from a request.
    pub fn conclude(&self, call: Call<'_>) -> String {
        if self.status == StatusCode::INTERNAL_SERVER_ERROR {
            tracing::error!(request_id = call.id(), code = self.code, "{}", self.message);
        }
        call.conclude(self.status.as_u16(), Some(self.code))
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let failure = Failure::new(self.status_and_code(), &self);
        let (status, mut response) = (failure.status, json::response(&failure));
        *response.status_mut() = status;
        response.extensions_mut().insert(failure);
        let (advice, value) = match status {
            StatusCode::SERVICE_UNAVAILABLE => (RETRY_AFTER, "1"),
            StatusCode::UNAUTHORIZED => (WWW_AUTHENTICATE, "Bearer"),
            _ => return response,
        };
        response.headers_mut().insert(advice, HeaderValue::from_static(value));
        response
    }
}

impl HttpError {
    pub fn status_and_code(&self) -> (StatusCode, &'static str) {
        let bad_request = |code| (StatusCode::BAD_REQUEST, code);
        match self {
            Self::UnknownPath => (StatusCode::NOT_FOUND, "not_found"),
            Self::WrongMethod => (StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed"),
            Self::BodyTooLarge { .. } => (StatusCode::PAYLOAD_TOO_LARGE, "body_too_large"),
            Self::BrokenBody => bad_request("broken_body"),
            Self::SlowBody { .. } => (StatusCode::REQUEST_TIMEOUT, "slow_body"),
            Self::TooManyConnections => (StatusCode::SERVICE_UNAVAILABLE, "overloaded"),
            Self::BodyNotUtf8(_) | Self::UrlNotUtf8 => bad_request("invalid_utf8"),
            Self::NotAnObject | Self::MalformedJson(_) => bad_request("malformed_json"),
            Self::NoQuery => bad_request("missing_query"),
            Self::InvalidField(_) | Self::FieldsInUrl | Self::BulkInUrl | Self::QueryAndQueries => {
                bad_request("invalid_field")
            }
            Self::Metrics(_) => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
            Self::Service(error) | Self::Tensor(TensorError::Limit(error)) => {
                (status_of(error), error.code())
            }
            Self::Tensor(_) => bad_request("invalid_tensor"),
            Self::Admin(error) => admin_status_and_code(error),
        }
    }
}

fn status_of(error: &ServiceError) -> StatusCode {
    use ServiceError::*;
    match error {
        InvalidThreshold | ModelRequired { .. } | NoEmbedding { .. } => StatusCode::BAD_REQUEST,
        UnknownModel { .. } | UnknownVersion { .. } => StatusCode::NOT_FOUND,
        Query { cause: QueryError::NotFinite, .. } | Executor(_) | WorkerFailed => {
            StatusCode::INTERNAL_SERVER_ERROR
        }
        Query { .. } | TooManyQueries { .. } | TooManyValues { .. } => {
            StatusCode::PAYLOAD_TOO_LARGE
        }
        Unauthenticated => StatusCode::UNAUTHORIZED,
        Overloaded | NoModel => StatusCode::SERVICE_UNAVAILABLE,
        DeadlineExceeded { .. } => StatusCode::GATEWAY_TIMEOUT,
    }
}

fn admin_status_and_code(error: &AdminError) -> (StatusCode, &'static str) {
    use RepositoryError::*;
    match error {
        AdminError::Off => (StatusCode::NOT_FOUND, "admin_off"),
        AdminError::NoRepository => (StatusCode::CONFLICT, "no_repository"),
        AdminError::Name(_) => (StatusCode::BAD_REQUEST, "invalid_name"),
        AdminError::Service(error) => (status_of(error), error.code()),
        AdminError::Repository(error) => match error {
            UnknownModel { .. } => (StatusCode::NOT_FOUND, "unknown_model"),
            UnknownVersion { .. } => (StatusCode::NOT_FOUND, "unknown_version"),
            Refused { .. } => (StatusCode::CONFLICT, "refused_version"),
            Inapplicable { .. } => (StatusCode::CONFLICT, "inapplicable"),
            Broken { .. } => (StatusCode::CONFLICT, "broken_routing"),
            Contended(_) => (StatusCode::SERVICE_UNAVAILABLE, "overloaded"),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "storage_failed"),
        },
    }
}

/// Cuts from the middle, since a message starts with what is wrong and ends with what is wanted.
fn abridged(message: String) -> String {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message;
    }
    let start = &message[..message.floor_char_boundary(MAX_MESSAGE_BYTES / 2)];
    let end = &message[message.ceil_char_boundary(message.len() - MAX_MESSAGE_BYTES / 2)..];
    format!("{start}…{end}")
}
