//! A bounded, first-come queue for work too long for the threads that serve connections.
//!
//! A request holds one place in the queue, and takes a turn on a worker for each slice of its
//! work. So a long request delays a short one by a slice, not by its whole length, and a request
//! whose caller has gone never asks for its next turn.

use std::sync::Arc;

use prometheus::IntGauge;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::ServiceError;

pub struct Workers {
    places: Semaphore,
    /// Waiting here, not in tokio's own queue of blocking tasks, is what can be cancelled.
    turns: Arc<Semaphore>,
    queued: IntGauge,
}

pub struct Place<'w> {
    workers: &'w Workers,
    _permit: SemaphorePermit<'w>,
}

impl Workers {
    pub fn new(threads: usize, places: usize, queued: IntGauge) -> Self {
        Self { places: Semaphore::new(places), turns: Semaphore::new(threads).into(), queued }
    }

    /// Never waits: a full queue is an error.
    pub fn admit(&self) -> Result<Place<'_>, ServiceError> {
        let permit = self.places.try_acquire().map_err(|_| ServiceError::Overloaded)?;
        self.queued.inc();
        Ok(Place { workers: self, _permit: permit })
    }
}

impl Place<'_> {
    /// If the future is dropped before its turn comes, `work` never runs.
    pub async fn take_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        let turn = self.workers.turns.clone().acquire_owned().await;
        let turn = turn.map_err(|_| ServiceError::WorkerFailed)?;
        let finished = tokio::task::spawn_blocking(move || {
            // The turn ends with the work, even if the caller leaves first.
            let _turn = turn;
            work()
        });
        finished.await.map_err(|_| ServiceError::WorkerFailed)
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.workers.queued.dec();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_fails_its_own_request_and_frees_the_worker() {
        let workers = Workers::new(1, 1, IntGauge::new("queued", "Queued").unwrap());
        let failed = workers.admit().unwrap().take_turn(|| panic!("a bug")).await;
        assert!(matches!(failed, Err(ServiceError::WorkerFailed)));
        assert_eq!(workers.admit().unwrap().take_turn(|| 7).await.unwrap(), 7);
    }
}
