//! Whether the server should be sent traffic, and whether it should be restarted.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use prometheus::IntGauge;

pub struct Health {
    is_stopping: AtomicBool,
    is_broken: AtomicBool,
    ready: IntGauge,
}

impl Health {
    pub fn new(ready: IntGauge) -> Self {
        ready.set(1);
        Self { is_stopping: false.into(), is_broken: false.into(), ready }
    }

    pub fn is_live(&self) -> bool {
        !self.is_broken.load(Relaxed)
    }

    pub fn is_ready(&self) -> bool {
        self.is_live() && !self.is_stopping()
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Relaxed)
    }

    pub fn begin_stopping(&self) {
        self.ready.set(0);
        self.is_stopping.store(true, Relaxed);
    }

    /// There is no way back: a CUDA context that has failed stays failed until the process ends.
    pub(super) fn mark_broken(&self) {
        self.ready.set(0);
        if !self.is_broken.swap(true, Relaxed) {
            tracing::error!("a model can no longer answer anything; the server needs a restart");
        }
    }
}
