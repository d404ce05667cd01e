//! The series of the batcher's queue, which all models share.

use intent_classifier::Shed;
use prometheus::{Histogram, IntCounter, IntGauge, Result};

use super::Scope;
use super::version::DURATION_BUCKETS;

#[derive(Clone)]
pub struct QueueMetrics {
    pub depth: IntGauge,
    pub wait: Histogram,
    overloaded: IntCounter,
    expired: IntCounter,
    abandoned: IntCounter,
}

impl QueueMetrics {
    pub fn new(scope: &mut Scope) -> Result<Self> {
        let help = "Requests that the queue refused or dropped";
        let shed = scope.counters("intentd_shed_requests_total", help, &["reason"])?;
        Ok(Self {
            depth: scope
                .gauge("intentd_queued_requests", "Requests on a worker or waiting for one")?,
            wait: scope.histogram(
                "intentd_queue_wait_seconds",
                "Time that a piece of work waited for a worker",
                &DURATION_BUCKETS,
            )?,
            overloaded: shed.with_label_values(&["overloaded"]),
            expired: shed.with_label_values(&["expired"]),
            abandoned: shed.with_label_values(&["abandoned"]),
        })
    }

    pub fn record_shed(&self, reason: Shed) {
        match reason {
            Shed::Overloaded => self.overloaded.inc(),
            Shed::Expired => self.expired.inc(),
            Shed::Abandoned => self.abandoned.inc(),
        }
    }
}
