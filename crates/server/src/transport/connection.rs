//! One connection, from its handshake to its end.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::{oneshot, watch};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::activity::{Activity, Phase, Watched};
use super::http2;
use crate::http::{Api, Seat};

/// The most that a connection buffers, and so the longest head of a request.
const BUFFER_BYTES: usize = 128 * 1024;

pub struct Connection {
    pub api: &'static Api,
    pub seat: Seat,
    pub tls: Option<TlsAcceptor>,
}

impl Connection {
    /// Serves `stream` until it closes or times out, or has drained after `stop` changes.
    ///
    /// The requests run in a task of their own, so that none pays to poll a timer or a channel
    /// that all connections share.
    pub async fn supervise(self, stream: TcpStream, mut stop: watch::Receiver<()>) {
        let service = self.api.service;
        let activity = Arc::new(Activity::default());
        let (close, closing) = oneshot::channel();
        // Unlike a bare handle, the set ends its task when it is dropped.
        let mut serving = JoinSet::new();
        serving.spawn(self.shake_hands_and_serve(stream, activity.clone(), closing));

        let watchdog = activity.overdue(service.limits.idle_timeout, service.limits.client_timeout);
        let pass_on_stop = async {
            _ = stop.changed().await;
            _ = close.send(());
            std::future::pending().await
        };
        tokio::select! {
            _ = serving.join_next() => {}
            () = pass_on_stop => {}
            reason = watchdog => {
                service.metrics.record_dropped(reason);
                tracing::debug!(reason = reason.name(), "dropped a connection");
            }
        }
    }

    async fn shake_hands_and_serve(
        self,
        stream: TcpStream,
        activity: Arc<Activity>,
        mut closing: oneshot::Receiver<()>,
    ) {
        let Some(tls) = &self.tls else {
            let is_http2 = tokio::select! {
                biased;
                is_http2 = http2::is_announced_on(&stream) => is_http2,
                _ = &mut closing => return,
            };
            return self.serve(stream, is_http2, activity, closing).await;
        };
        activity.enter(Phase::Receiving);
        let shaken = tokio::select! {
            shaken = Box::pin(tls.accept(stream)) => shaken,
            _ = &mut closing => return,
        };
        activity.enter(Phase::Idle);
        match shaken {
            Ok(stream) => {
                let is_http2 = stream.get_ref().1.alpn_protocol() == Some(http2::ALPN);
                Box::pin(self.serve(stream, is_http2, activity, closing)).await;
            }
            Err(error) => tracing::debug!("a TLS handshake failed: {error}"),
        }
    }

    async fn serve(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        is_http2: bool,
        activity: Arc<Activity>,
        closing: oneshot::Receiver<()>,
    ) {
        if is_http2 {
            // Its requests overlap, so it keeps their times itself.
            activity.enter(Phase::Answering);
            return Box::pin(http2::serve(self.api, self.seat, stream, closing)).await;
        }
        let stream = TokioIo::new(Watched { stream, activity: activity.clone() });
        let respond = service_fn(|request| async {
            activity.enter(Phase::Answering);
            let response = self.api.respond(request, self.seat).await;
            activity.enter(Phase::Sending);
            Ok::<_, Infallible>(response)
        });
        let mut connection = pin!(
            http1::Builder::new().max_buf_size(BUFFER_BYTES).serve_connection(stream, respond)
        );
        tokio::select! {
            // A request that has already arrived is read before the connection is told to close.
            biased;
            _ = &mut connection => return,
            _ = closing => connection.as_mut().graceful_shutdown(),
        }
        _ = connection.await;
    }
}
