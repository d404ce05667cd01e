//! The standard health service. The name `liveness` is `/healthz`, and the others are `/readyz`.

use std::time::Duration;

use axum::body::Body;
use futures_util::stream;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use super::reply::{self, Encoded};
use super::{Deadline, GrpcError, INFERENCE, INTENTS};
use crate::service::Service;

/// How long a watcher may go without hearing of a change.
const PAUSE: Duration = Duration::from_millis(250);

pub fn check(
    service: &Service,
    request: HealthCheckRequest,
) -> Result<HealthCheckResponse, GrpcError> {
    match status(service, &request.service) {
        ServingStatus::ServiceUnknown => Err(GrpcError::UnknownService),
        status => Ok(HealthCheckResponse { status: status.into() }),
    }
}

pub fn watch(service: &'static Service, request: HealthCheckRequest, deadline: Deadline) -> Body {
    let changes = stream::unfold((request.service, None), async |(name, told)| {
        while told == Some(status(service, &name)) {
            if tokio::time::timeout(PAUSE, service.health.draining()).await.is_ok() {
                return Some((Err(GrpcError::Stopping), (name, told)));
            }
        }
        let now = status(service, &name);
        Some((Ok(Encoded::new(&HealthCheckResponse { status: now.into() })), (name, Some(now))))
    });
    reply::streaming(changes, deadline)
}

fn status(service: &Service, name: &str) -> ServingStatus {
    let is_serving = match name {
        "" | INTENTS | INFERENCE => service.health.is_ready(),
        "liveness" => service.health.is_live(),
        _ => return ServingStatus::ServiceUnknown,
    };
    if is_serving { ServingStatus::Serving } else { ServingStatus::NotServing }
}
