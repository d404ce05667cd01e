//! A request's place among the bounded number that may be running or waiting.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use futures_channel::oneshot::{self, Receiver};

use super::queue::Ticket;
use super::{QueueError, Shared, Shed};

/// Dropping it takes the request's work out of the queues, so callers who left never fill them.
pub struct Place<'b> {
    pub shared: &'b Arc<Shared>,
    pub ticket: Arc<Ticket>,
    has_answered: bool,
}

impl<'b> Place<'b> {
    /// Never waits: a full queue is an error.
    pub fn take(shared: &'b Arc<Shared>, deadline: Option<Instant>) -> Result<Self, QueueError> {
        let admit = |requests| (requests < shared.options.max_requests).then(|| requests + 1);
        if shared.requests.fetch_update(Ordering::Relaxed, Ordering::Relaxed, admit).is_err() {
            shared.observer.shed(Shed::Overloaded);
            return Err(QueueError::Overloaded);
        }
        shared.observer.queue_depth_changed(1);
        Ok(Self { shared, ticket: Ticket::until(deadline), has_answered: false })
    }

    /// For a request that has its result, good or bad, and so was not abandoned.
    pub fn leave(mut self) {
        self.has_answered = true;
    }

    pub async fn on_a_core<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, QueueError> {
        let (sender, receiver) = oneshot::channel();
        self.shared.tasks.push(self.ticket.clone(), Box::new(move || _ = sender.send(work())));
        self.result_of(receiver).await
    }

    pub async fn result_of<T>(&self, receiver: Receiver<T>) -> Result<T, QueueError> {
        receiver.await.map_err(|_dropped_unrun| {
            if !self.ticket.is_expired(Instant::now()) {
                return QueueError::WorkerFailed;
            }
            self.shared.observer.shed(Shed::Expired);
            QueueError::Expired
        })
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let Shared { tasks, passes, requests, observer, .. } = &**self.shared;
        // Only work that has yet to run holds the ticket too.
        if Arc::strong_count(&self.ticket) > 1 {
            tasks.withdraw(&self.ticket);
            passes.withdraw(&self.ticket);
        }
        if !self.has_answered {
            let is_expired = self.ticket.is_expired(Instant::now());
            observer.shed(if is_expired { Shed::Expired } else { Shed::Abandoned });
        }
        requests.fetch_sub(1, Ordering::Relaxed);
        observer.queue_depth_changed(-1);
    }
}
