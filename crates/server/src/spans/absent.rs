//! Without the `otel` feature no exporter can exist, so the code that would use one compiles away.

use crate::service::Summary;

pub enum SpanExporter {}

pub enum Span {}

impl SpanExporter {
    pub fn start(_endpoint: &str, _ratio: f64) -> anyhow::Result<Self> {
        anyhow::bail!(
            "--otlp-endpoint needs OpenTelemetry, and this intentd was built without it; \
             build one with `--features otel`"
        )
    }

    pub fn begin<'h>(&self, _name: &'static str, _: impl Fn(&str) -> Option<&'h str>) -> Span {
        match *self {}
    }

    pub fn flush(&self) {}
}

impl Span {
    pub fn trace_id(&self) -> String {
        match *self {}
    }

    pub fn end(self, _: &Summary<'_>) {}
}
