//! What Prometheus scrapes. No label takes its value from a request, so the series are bounded.

use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramVec, IntCounter, IntCounterVec, IntGauge, Registry, TextEncoder,
    exponential_buckets, histogram_opts, opts,
};

/// Prometheus's own buckets begin at 5 ms, a thousand times a typical answer.
const DURATION_BUCKETS: [f64; 18] = [
    2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1, 0.5,
    2.0, 10.0,
];

pub struct Metrics {
    registry: Registry,
    requests: IntCounterVec,
    /// The one series of `requests` that is too busy to look up each time.
    answered: IntCounter,
    duration: Histogram,
    queries: IntCounterVec,
    batch_size: HistogramVec,
    pub queued_requests: IntGauge,
}

/// One model's series, looked up when it loads.
pub struct ModelMetrics {
    queries: IntCounter,
    batch_size: Histogram,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        let requests = IntCounterVec::new(
            opts!("intentd_requests_total", "Classifications and refusals, by status"),
            &["status"],
        )?;
        let duration = Histogram::with_opts(histogram_opts!(
            "intentd_request_duration_seconds",
            "Time from a request's headers to its finished answer",
            DURATION_BUCKETS.into()
        ))?;
        let queries =
            IntCounterVec::new(opts!("intentd_queries_total", "Queries classified"), &["model"])?;
        let batch_size = HistogramVec::new(
            histogram_opts!(
                "intentd_batch_size",
                "Queries given to the model at once",
                exponential_buckets(1.0, 2.0, 13)?
            ),
            &["model"],
        )?;
        let queued_requests =
            IntGauge::new("intentd_queued_requests", "Requests on a worker or waiting for one")?;

        let registry = Registry::new();
        Ok(Self {
            answered: requests.with_label_values(&["200"]),
            requests: registered(&registry, requests)?,
            duration: registered(&registry, duration)?,
            queries: registered(&registry, queries)?,
            batch_size: registered(&registry, batch_size)?,
            queued_requests: registered(&registry, queued_requests)?,
            registry,
        })
    }

    pub fn of_model(&self, name: &str) -> ModelMetrics {
        ModelMetrics {
            queries: self.queries.with_label_values(&[name]),
            batch_size: self.batch_size.with_label_values(&[name]),
        }
    }

    pub fn record_answer(&self, took: Duration) {
        self.answered.inc();
        self.duration.observe(took.as_secs_f64());
    }

    pub fn record_refusal(&self, status: &str) {
        self.requests.with_label_values(&[status]).inc();
    }

    /// In Prometheus's text format.
    pub fn render(&self) -> prometheus::Result<String> {
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}

impl ModelMetrics {
    pub fn record_batch(&self, queries: usize) {
        self.queries.inc_by(queries as u64);
        self.batch_size.observe(queries as f64);
    }
}

fn registered<C>(registry: &Registry, collector: C) -> prometheus::Result<C>
where
    C: Collector + Clone + 'static,
{
    registry.register(Box::new(collector.clone()))?;
    Ok(collector)
}
