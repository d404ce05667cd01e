//! The record of one request in any protocol: its id, and its entry in the metrics, the log and
//! the trace. Nothing here can see a query.

use std::sync::Arc;
use std::time::Instant;

use super::ServedModel;
use crate::metrics::Metrics;
use crate::spans::Span;

const MAX_ID_BYTES: usize = 128;

/// What nginx reports for a request whose caller left before the answer.
const ABANDONED: u16 = 499;

#[derive(Clone, Copy, Debug)]
pub enum Protocol {
    Http,
    Grpc,
}

/// Is counted when it is dropped, and as abandoned unless it was concluded first.
pub struct Call<'s> {
    metrics: &'s Metrics,
    protocol: Protocol,
    id: String,
    span: Option<Span>,
    status: u16,
    code: Option<&'static str>,
    pub started: Instant,
    /// The version that answers, once it is chosen.
    pub(super) model: Option<Arc<ServedModel>>,
}

/// All that is told of a finished request.
pub struct Summary<'c> {
    pub id: &'c str,
    pub protocol: Protocol,
    pub status: u16,
    pub code: Option<&'static str>,
    pub version: Option<(&'c str, u64)>,
}

impl Protocol {
    pub const ALL: [Self; 2] = [Self::Http, Self::Grpc];

    pub fn name(self) -> &'static str {
        match self {
            Self::Http => "http",
            Self::Grpc => "grpc",
        }
    }
}

impl<'s> Call<'s> {
    /// Keeps the caller's `id` if it is fit for a log line, and otherwise makes one.
    pub(super) fn new(
        metrics: &'s Metrics,
        protocol: Protocol,
        id: Option<&str>,
        span: Option<Span>,
    ) -> Self {
        let id = id.filter(|id| is_plain(id)).map_or_else(random_id, String::from);
        let (status, started) = (ABANDONED, Instant::now());
        Self { metrics, protocol, id, span, status, code: None, started, model: None }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns the id, for the reply. `status` is HTTP's in every protocol, so that one alert
    /// covers them all, and `code` is an error's.
    pub fn conclude(mut self, status: u16, code: Option<&'static str>) -> String {
        (self.status, self.code) = (status, code);
        self.record();
        std::mem::take(&mut self.id)
    }

    fn record(&mut self) {
        let took = self.started.elapsed();
        let series = self.model.as_ref().map(|model| &*model.metrics.series);
        if self.status >= 400 {
            self.metrics.record_failure(series, self.protocol, self.status);
        } else if let Some(series) = series {
            series.record_success(self.protocol, took);
        }
        let summary = Summary {
            id: &self.id,
            protocol: self.protocol,
            status: self.status,
            code: self.code,
            version: series.map(|series| (series.model.as_str(), series.version)),
        };
        tracing::debug!(
            request_id = summary.id,
            trace_id = self.span.as_ref().map(Span::trace_id),
            protocol = summary.protocol.name(),
            status = summary.status,
            code = summary.code,
            model = summary.version.map(|(model, _)| model),
            version = summary.version.map(|(_, version)| version),
            microseconds = took.as_micros() as u64,
            "request"
        );
        if let Some(span) = self.span.take() {
            span.end(&summary);
        }
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        if self.status == ABANDONED {
            self.record();
        }
    }
}

fn is_plain(id: &str) -> bool {
    (1..=MAX_ID_BYTES).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:=/+".contains(&byte))
}

/// Sixteen hexadecimal digits, in a fraction of the time that `format!` takes.
fn random_id() -> String {
    let bits: u64 = rand::random();
    (0..16)
        .map(|digit| char::from(b"0123456789abcdef"[(bits >> (4 * digit)) as usize % 16]))
        .collect()
}
