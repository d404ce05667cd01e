//! Runs each stream of an HTTP/2 connection as a task, and ends any whose client stops reading.

use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use hyper::body::{Frame, SizeHint};
use hyper::rt::Executor;

use super::activity::{Activity, Phase};
use crate::metrics::Dropped;
use crate::service::Service;

/// The most of a reply that hyper is given at once. It would buffer any amount, for any time.
pub const PIECE_BYTES: usize = 64 * 1024;

tokio::task_local! {
    static STREAM: Arc<Activity>;
}

#[derive(Clone)]
pub struct StreamTasks {
    service: &'static Service,
    open: Arc<OpenStreams>,
}

#[derive(Default)]
struct OpenStreams {
    count: Mutex<usize>,
    /// Idle while the count is 0.
    connection: Activity,
}

/// Counts as an open stream for as long as it lives.
struct Open(Arc<OpenStreams>);

/// A reply that tells its task when a piece of it is waiting for the client.
pub struct Paced {
    body: Body,
    unsent: Bytes,
}

impl StreamTasks {
    pub fn new(service: &'static Service) -> Self {
        Self { service, open: Arc::default() }
    }

    /// Returns when no stream has been open for `time`.
    pub async fn none_for(&self, time: Duration) -> Dropped {
        self.open.connection.overdue(time, time).await
    }
}

impl<Stream: Future<Output = ()> + Send + 'static> Executor<Stream> for StreamTasks {
    fn execute(&self, stream: Stream) {
        let (service, open) = (self.service, Open::new(self.open.clone()));
        let activity = Arc::new(Activity::default());
        activity.enter(Phase::Answering);
        tokio::spawn(STREAM.scope(activity.clone(), async move {
            let (_open, timeout) = (open, service.limits.client_timeout);
            // A stream that is answered at once sets no timer. One that is dropped is reset.
            tokio::select! {
                biased;
                () = stream => {}
                reason = activity.overdue(timeout, timeout) => service.metrics.record_dropped(reason),
            }
        }));
    }
}

impl OpenStreams {
    fn change(&self, by: isize) {
        let mut count = self.count.lock().unwrap_or_else(PoisonError::into_inner);
        *count = count.saturating_add_signed(by);
        self.connection.enter(if *count == 0 { Phase::Idle } else { Phase::Answering });
    }
}

impl Open {
    fn new(streams: Arc<OpenStreams>) -> Self {
        streams.change(1);
        Self(streams)
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.0.change(-1);
    }
}

impl Paced {
    pub fn new(body: Body) -> Self {
        Self { body, unsent: Bytes::new() }
    }
}

impl HttpBody for Paced {
    type Data = Bytes;
    type Error = axum::Error;

    /// hyper asks for a piece only when the client has made room for the last.
    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        if self.unsent.is_empty() {
            STREAM.with(|stream| stream.enter(Phase::Answering));
            match ready!(Pin::new(&mut self.body).poll_frame(context)) {
                Some(Ok(frame)) if frame.is_data() => {
                    self.unsent = frame.into_data().unwrap_or_default();
                }
                trailers_or_end => return Poll::Ready(trailers_or_end),
            }
        }
        STREAM.with(|stream| stream.enter(Phase::Sending));
        let length = self.unsent.len().min(PIECE_BYTES);
        Poll::Ready(Some(Ok(Frame::data(self.unsent.split_to(length)))))
    }

    fn is_end_stream(&self) -> bool {
        self.unsent.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        let rest = self.body.size_hint().exact();
        rest.map(|rest| SizeHint::with_exact(rest + self.unsent.len() as u64)).unwrap_or_default()
    }
}
