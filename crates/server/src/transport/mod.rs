//! Sockets: accepting them up to a cap, TLS, time-outs for slow and idle clients, and draining.

mod activity;
mod connection;
mod http2;
mod stream_tasks;
mod tls;

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{Semaphore, oneshot, watch};
use tokio::task::AbortHandle;
use tokio_rustls::TlsAcceptor;

use self::connection::Connection;
pub use self::tls::{TlsFlags, install_cryptography};
use crate::http::{Api, Seat};
use crate::metrics::{Counted, Dropped};

/// Connections past the cap that may wait to be refused, or to have a health check answered. The
/// oldest makes way for a new one, so silent clients cannot keep a health check out.
const SPARE_CONNECTIONS: usize = 256;

/// Descriptors for all but connections: model files, the bucket, the collector and the runtime.
const OTHER_DESCRIPTORS: usize = 128;

const BACKLOG: u32 = 4096;
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(50);

pub struct Listener {
    socket: TcpListener,
    tls: Option<TlsAcceptor>,
}

impl Listener {
    pub fn bind(address: SocketAddr, tls: Option<TlsAcceptor>) -> io::Result<Self> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        Ok(Self { socket: socket.listen(BACKLOG)?, tls })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }

    /// Serves until told to `stop`, then closes the port and answers the requests in flight.
    pub async fn serve(self, api: &'static Api, mut stop: oneshot::Receiver<()>) {
        let metrics = &api.service.metrics;
        let seats = Arc::new(Semaphore::new(affordable(api.service.limits.max_connections)));
        let mut spares = VecDeque::<AbortHandle>::new();
        let (drain, _) = watch::channel(());
        loop {
            let stream = tokio::select! {
                stream = self.accept() => stream,
                _ = &mut stop => break,
            };
            let permit = seats.clone().try_acquire_owned().ok();
            let seat = if permit.is_some() { Seat::Regular } else { Seat::Spare };
            if seat == Seat::Spare {
                // Before another thread can answer it.
                metrics.record_dropped(Dropped::Limit);
            }
            let connection = Connection { api, seat, tls: self.tls.clone() };
            let served = connection.supervise(stream, drain.subscribe());
            let counted = Counted::new(&metrics.connections);
            let task = tokio::spawn(async move {
                let _held = (counted, permit);
                served.await;
            });
            if seat == Seat::Spare {
                spares.retain(|spare| !spare.is_finished());
                if spares.len() == SPARE_CONNECTIONS {
                    spares.pop_front().inspect(AbortHandle::abort);
                }
                spares.push_back(task.abort_handle());
                // Lets it be answered before a flood of newer ones can push it out.
                tokio::task::yield_now().await;
            }
        }
        drop(self);
        api.service.health.begin_draining();
        drain.send_replace(());
        drain.closed().await;
    }

    async fn accept(&self) -> TcpStream {
        loop {
            match self.socket.accept().await {
                Ok((stream, peer)) => {
                    tracing::trace!(%peer, "accepted a connection");
                    // Nagle's algorithm can hold a small reply back for 40 ms.
                    _ = stream.set_nodelay(true);
                    return stream;
                }
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
                }
            }
        }
    }
}

/// Raises the limit on open files as far as it goes, and returns how many connections fit under
/// it. Running out of descriptors would shut out health checks and new models alike.
fn affordable(wanted: usize) -> usize {
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    let descriptors =
        getrlimit(Resource::Nofile).current.map_or(usize::MAX, |limit| limit as usize);
    let room =
        descriptors.saturating_sub(SPARE_CONNECTIONS + OTHER_DESCRIPTORS).max(descriptors / 4);
    if room < wanted {
        tracing::warn!(
            "only {room} connections fit in {descriptors} open files; raise `ulimit -n`"
        );
    }
    room.min(wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn connections_are_accepted_with_nagles_algorithm_off() {
        let listener = Listener::bind(([127, 0, 0, 1], 0).into(), None).unwrap();
        let _client = TcpStream::connect(listener.address().unwrap()).await.unwrap();
        assert!(listener.accept().await.nodelay().unwrap());
    }
}
