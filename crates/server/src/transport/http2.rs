//! A connection that speaks HTTP/2: gRPC, and any path that HTTP/1.1 has.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::{Method, Request};
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http2::Builder;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::{Notify, oneshot};

use super::stream_tasks::{PIECE_BYTES, Paced, StreamTasks};
use crate::grpc;
use crate::http::{Api, Seat};

pub const ALPN: &[u8] = b"h2";

const MAX_STREAMS: u32 = 256;
const MAX_HEAD_BYTES: u32 = 64 * 1024;

/// How far a client may send ahead of what the server has read. A stream gets only part of the
/// connection's window, so one that is held back does not hold back the others.
const STREAM_WINDOW_BYTES: u32 = 128 * 1024;
const CONNECTION_WINDOW_BYTES: u32 = 8 * STREAM_WINDOW_BYTES;

/// How long a client with nothing in flight has to acknowledge that it must leave.
const FAREWELL: Duration = Duration::from_secs(2);

/// Without TLS, a client chooses HTTP/2 by its first bytes. This leaves them unread.
pub async fn is_announced_on(stream: &TcpStream) -> bool {
    let mut start = [0; 4];
    stream.peek(&mut start).await.is_ok() && &start == b"PRI "
}

/// Until the client leaves, or has been told to because it was idle or the server is `closing`.
pub async fn serve(
    api: &'static Api,
    seat: Seat,
    stream: impl AsyncRead + AsyncWrite + Unpin,
    closing: oneshot::Receiver<()>,
) {
    let (service, limits) = (api.service, &api.service.limits);
    let (tasks, has_had_enough) = (StreamTasks::new(service), Arc::new(Notify::new()));
    let respond = service_fn(|request| {
        let has_had_enough = has_had_enough.clone();
        async move {
            let response = respond(api, request, seat).await;
            if api.closes_after_a_reply(seat) {
                has_had_enough.notify_one();
            }
            Ok::<_, Infallible>(response.map(Paced::new))
        }
    });
    let mut connection = pin!(
        Builder::new(tasks.clone())
            .max_concurrent_streams(MAX_STREAMS)
            // Under load, all of a client's calls may pass their deadlines before they are read.
            .max_pending_accept_reset_streams(MAX_STREAMS as usize)
            .max_header_list_size(MAX_HEAD_BYTES)
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .max_send_buf_size(PIECE_BYTES)
            // An open stream may be silent for ever, so only a ping tells that its client is gone.
            .timer(TokioTimer::new())
            .keep_alive_interval(limits.idle_timeout)
            .keep_alive_timeout(limits.client_timeout)
            .serve_connection(TokioIo::new(stream), respond)
    );
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = closing => {}
        () = has_had_enough.notified() => {}
        reason = tasks.none_for(limits.idle_timeout) => service.metrics.record_dropped(reason),
    }
    connection.as_mut().graceful_shutdown();
    tokio::select! {
        _ = connection => {}
        _ = tasks.none_for(FAREWELL) => {}
    }
}

async fn respond(api: &'static Api, request: Request<Incoming>, seat: Seat) -> Response {
    if grpc::is_grpc(&request) {
        return grpc::respond(api, request, seat).await;
    }
    // Over HTTP/2, hyper would send the body.
    let is_head = request.method() == Method::HEAD;
    api.respond(request, seat).await.map(|body| if is_head { Body::empty() } else { body })
}
