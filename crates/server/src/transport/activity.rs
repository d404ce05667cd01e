//! What a connection is waiting for, and for how long.
//!
//! A request only stores a few words here. It reads no clock and sets no timer: a watchdog looks
//! now and then, and notices when nothing has moved.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, sleep};

use crate::metrics::Dropped;

/// How often the watchdog looks, in each time-out. It can be late by two looks.
const LOOKS: u32 = 8;

const SHORT_REPLY_BYTES: usize = 1024;

/// The phases of each request in turn. The service has its own time-outs for `Answering`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Idle,
    Receiving,
    Answering,
    Sending,
}

const PHASES: [Phase; 4] = [Phase::Idle, Phase::Receiving, Phase::Answering, Phase::Sending];

/// A count that only grows, whose remainder is the phase. One task writes it at a time.
#[derive(Default)]
pub struct Activity(AtomicU64);

/// A stream that reports when a request begins to arrive, and when its reply has left.
pub struct Watched<Stream> {
    pub stream: Stream,
    pub activity: Arc<Activity>,
}

impl Activity {
    pub fn enter(&self, phase: Phase) {
        let round = (self.0.load(Relaxed) + 1).next_multiple_of(PHASES.len() as u64);
        self.0.store(round + phase as u64, Relaxed);
    }

    /// Returns when the connection has been idle, or has waited on its client, for too long.
    pub async fn overdue(&self, idle: Duration, client: Duration) -> Dropped {
        let (mut seen, mut since) = (self.0.load(Relaxed), Instant::now());
        loop {
            sleep(idle.min(client) / LOOKS).await;
            let now = self.0.load(Relaxed);
            if now != seen {
                (seen, since) = (now, Instant::now());
            }
            match phase_of(now) {
                Phase::Idle if since.elapsed() >= idle => return Dropped::Idle,
                Phase::Receiving | Phase::Sending if since.elapsed() >= client => {
                    return Dropped::Slow;
                }
                _ => {}
            }
        }
    }

    fn advance(&self, from: Phase, to: Phase) {
        if phase_of(self.0.load(Relaxed)) == from {
            self.enter(to);
        }
    }
}

fn phase_of(count: u64) -> Phase {
    PHASES[count as usize % PHASES.len()]
}

impl<Stream: AsyncRead + Unpin> AsyncRead for Watched<Stream> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.activity.advance(Phase::Idle, Phase::Receiving);
        Poll::Ready(Ok(()))
    }
}

impl<Stream: AsyncWrite + Unpin> AsyncWrite for Watched<Stream> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        // Copying a short reply to its head costs less than the kernel takes to gather the two.
        if let [head, body] = slices
            && head.len() + body.len() <= SHORT_REPLY_BYTES
        {
            return self.poll_write(context, &[&head[..], &body[..]].concat());
        }
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    /// hyper flushes only once it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_flush(context))?;
        self.activity.advance(Phase::Sending, Phase::Idle);
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
