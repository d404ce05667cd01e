//! An OpenTelemetry span for each request, in a build with the `otel` feature.

#[cfg_attr(feature = "otel", path = "exporter.rs")]
#[cfg_attr(not(feature = "otel"), path = "absent.rs")]
mod exporter;

use clap::Args;

pub use self::exporter::{Span, SpanExporter};

#[derive(Args, Debug)]
pub struct SpanFlags {
    /// An OpenTelemetry collector that takes OTLP over HTTP, such as http://localhost:4318.
    /// Needs a build with the `otel` feature
    #[arg(long, env = "INTENTD_OTLP_ENDPOINT", value_name = "URL", hide_env_values = true)]
    otlp_endpoint: Option<String>,

    /// The share of requests to trace, among those that come with no `traceparent`
    #[arg(long, env = "INTENTD_TRACE_RATIO", value_name = "0..1", default_value_t = 1.0)]
    #[arg(value_parser = ratio)]
    trace_ratio: f64,
}

impl SpanFlags {
    pub fn start(&self) -> anyhow::Result<Option<SpanExporter>> {
        let start = |endpoint| SpanExporter::start(endpoint, self.trace_ratio);
        self.otlp_endpoint.as_deref().map(start).transpose()
    }
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|ratio| (0.0..=1.0).contains(ratio)).ok_or("it must be from 0 to 1")
}
