//! What became of the queries that `--capture` was offered.

use prometheus::{IntCounter, Result};

use super::Scope;

#[derive(Clone)]
pub struct CaptureMetrics {
    pub written: IntCounter,
    /// Left out of the sample, and counted in a written query's weight.
    pub skipped: IntCounter,
    pub dropped: IntCounter,
}

impl CaptureMetrics {
    pub fn new(scope: &mut Scope) -> Result<Self> {
        let help = "Unsure and out-of-scope queries that were offered for capture";
        let queries = scope.counters("intentd_captured_queries_total", help, &["outcome"])?;
        let [written, skipped, dropped] =
            ["written", "skipped", "dropped"].map(|outcome| queries.with_label_values(&[outcome]));
        Ok(Self { written, skipped, dropped })
    }
}
