//! The service over HTTP and JSON. `docs/api.md` is the reference.
//!
//! There is no middleware: a layer would clone and box for each request, at a cost comparable
//! to the model's.

mod body;
mod classify;
mod error;
mod fields;
mod json;
mod status;

use std::io;

use axum::Router;
use axum::extract::State;
use axum::response::Response;
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use self::error::HttpError;
use crate::service::Service;

type SharedService = State<&'static Service>;

/// Serves until told to `stop`, and then until the requests in flight are answered.
pub async fn serve(
    listener: TcpListener,
    service: &'static Service,
    stop: oneshot::Receiver<()>,
) -> io::Result<()> {
    // Nagle's algorithm can hold a small reply back for 40 ms.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    axum::serve(listener, routes(service).into_make_service())
        .with_graceful_shutdown(async { _ = stop.await })
        .await
}

fn routes(service: &'static Service) -> Router {
    Router::new()
        .route("/classify", get(classify::get).post(classify::post))
        .route("/healthz", get(status::health))
        .route("/readyz", get(status::readiness))
        .route("/models", get(status::models))
        .route("/metrics", get(status::metrics))
        .fallback(unknown_path)
        .method_not_allowed_fallback(wrong_method)
        .with_state(service)
}

async fn unknown_path(State(service): SharedService) -> Response {
    HttpError::UnknownPath.respond(&service.metrics)
}

async fn wrong_method(State(service): SharedService) -> Response {
    HttpError::WrongMethod.respond(&service.metrics)
}
