//! The one place where errors become gRPC statuses.

use axum::http::StatusCode;
use tonic::metadata::MetadataValue;
use tonic::{Code, Status};

use crate::http::{Failure, HttpError};
use crate::service::Call;

/// Where a status carries the `code` that the same error has over HTTP.
const CODE_KEY: &str = "intentd-code";

#[derive(Debug, thiserror::Error)]
pub enum GrpcError {
    #[error("there is no such method; reflection lists those that there are")]
    UnknownMethod,
    #[error("there is no such service to check; leave the name empty for the whole server")]
    UnknownService,
    #[error("compressed messages are not read; turn compression off in the client")]
    Compressed,
    #[error("this method takes exactly one message")]
    NotOneMessage,
    #[error("{0}")]
    Malformed(prost::DecodeError),
    #[error("grpc-timeout must be up to eight digits and a unit, such as 250m")]
    InvalidTimeout,
    #[error("the server is stopping; open another stream, and send again what has no response")]
    Stopping,
    #[error(transparent)]
    Shared(HttpError),
}

impl<Cause: Into<HttpError>> From<Cause> for GrpcError {
    fn from(cause: Cause) -> Self {
        Self::Shared(cause.into())
    }
}

impl GrpcError {
    /// As the metrics and the log have it.
    pub fn failure(&self) -> Failure {
        let status_and_code = match self {
            Self::UnknownMethod | Self::UnknownService => (StatusCode::NOT_FOUND, "not_found"),
            Self::Compressed => (StatusCode::UNSUPPORTED_MEDIA_TYPE, "compressed"),
            Self::NotOneMessage | Self::Malformed(_) => {
                (StatusCode::BAD_REQUEST, "malformed_message")
            }
            Self::InvalidTimeout => (StatusCode::BAD_REQUEST, "invalid_field"),
            Self::Stopping => (StatusCode::SERVICE_UNAVAILABLE, "stopping"),
            Self::Shared(error) => error.status_and_code(),
        };
        Failure::new(status_and_code, self)
    }

    /// Ends `call`, and returns its status and its id.
    pub fn conclude(&self, call: Call<'_>) -> (Status, String) {
        (self.status(), self.failure().conclude(call))
    }

    pub fn status(&self) -> Status {
        let Failure { status, code, message } = self.failure();
        let grpc_code = match status {
            _ if matches!(self, Self::UnknownMethod | Self::Compressed) => Code::Unimplemented,
            StatusCode::BAD_REQUEST => Code::InvalidArgument,
            StatusCode::UNAUTHORIZED => Code::Unauthenticated,
            StatusCode::NOT_FOUND => Code::NotFound,
            StatusCode::PAYLOAD_TOO_LARGE => Code::ResourceExhausted,
            StatusCode::SERVICE_UNAVAILABLE => Code::Unavailable,
            StatusCode::REQUEST_TIMEOUT | StatusCode::GATEWAY_TIMEOUT => Code::DeadlineExceeded,
            _ => Code::Internal,
        };
        let mut status = Status::new(grpc_code, message);
        status.metadata_mut().insert(CODE_KEY, MetadataValue::from_static(code));
        status
    }
}
