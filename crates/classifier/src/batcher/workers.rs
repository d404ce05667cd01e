//! The workers' threads, and what a core's does.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use super::Shared;
use super::queue::Waiting;

pub type Task = Box<dyn FnOnce() + Send>;

/// If `serve` panics, the observer is told, and the device's requests fail instead of waiting.
pub fn spawn(name: &str, shared: &Arc<Shared>, serve: fn(&Shared)) -> io::Result<JoinHandle<()>> {
    let shared = shared.clone();
    thread::Builder::new().name(name.into()).spawn(move || {
        if catch_unwind(AssertUnwindSafe(|| serve(&shared))).is_err() {
            shared.observer.broke_down();
            shared.passes.fail();
        }
    })
}

pub fn serve_tasks(shared: &Shared) {
    while let Some(waiting) = shared.tasks.take(VecDeque::pop_front) {
        if let Some(task) = shared.unless_expired(waiting, Instant::now()) {
            // The engine keeps nothing between queries, so a panic fails only its own request.
            _ = catch_unwind(AssertUnwindSafe(task));
        }
    }
}

impl Shared {
    /// Ends the work's wait.
    pub(super) fn unless_expired<Work>(
        &self,
        waiting: Waiting<Work>,
        now: Instant,
    ) -> Option<Work> {
        self.observer.waited(now.saturating_duration_since(waiting.since));
        (!waiting.ticket.is_expired(now)).then_some(waiting.work)
    }
}
