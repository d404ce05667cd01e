//! Whether the server should be sent traffic, and whether it should be restarted.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tokio::sync::watch;

#[derive(Default)]
pub struct Health {
    is_stocked: AtomicBool,
    is_stopping: AtomicBool,
    is_broken: AtomicBool,
    is_draining: watch::Sender<bool>,
}

impl Health {
    pub fn is_live(&self) -> bool {
        !self.is_broken.load(Relaxed)
    }

    pub fn is_ready(&self) -> bool {
        self.is_live() && self.is_stocked.load(Relaxed) && !self.is_stopping()
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Relaxed)
    }

    /// Says whether the catalog has what requests need.
    pub fn set_stocked(&self, is_stocked: bool) {
        self.is_stocked.store(is_stocked, Relaxed);
    }

    pub fn begin_stopping(&self) {
        self.is_stopping.store(true, Relaxed);
    }

    pub fn begin_draining(&self) {
        self.is_draining.send_replace(true);
    }

    /// Returns once the port has closed, which is when a stream with no end of its own must end.
    pub async fn draining(&self) {
        _ = self.is_draining.subscribe().wait_for(|&is_draining| is_draining).await;
    }

    /// There is no way back: a CUDA context that has failed stays failed until the process ends.
    pub(super) fn mark_broken(&self) {
        if !self.is_broken.swap(true, Relaxed) {
            tracing::error!(
                "a worker or its device has failed for good; the server needs a restart"
            );
        }
    }
}
