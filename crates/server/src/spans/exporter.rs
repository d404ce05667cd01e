//! Spans go to the collector in batches, from a thread of their own. If it falls behind, spans
//! are dropped and no request waits.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, ensure};
use opentelemetry::KeyValue;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span as _, SpanKind, Status, Tracer, TracerProvider};
use opentelemetry_otlp::WithExportConfig;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{self, Sampler, SdkTracer, SdkTracerProvider};

use crate::service::Summary;

const TRACES_PATH: &str = "/v1/traces";
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

pub struct SpanExporter {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
}

/// Boxed, since every request has room for one.
pub struct Span(Box<trace::Span>);

impl SpanExporter {
    pub fn start(endpoint: &str, ratio: f64) -> anyhow::Result<Self> {
        ensure!(
            endpoint.starts_with("http://") || endpoint.starts_with("https://"),
            "--otlp-endpoint must be a URL, such as http://localhost:4318"
        );
        let root = endpoint.trim_end_matches('/').trim_end_matches(TRACES_PATH);
        let exporter = opentelemetry_otlp::SpanExporter::builder()
            .with_http()
            .with_endpoint(format!("{root}{TRACES_PATH}"))
            .build()
            .context("cannot export to --otlp-endpoint")?;
        let service = std::env::var("OTEL_SERVICE_NAME").unwrap_or("intentd".into());
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(exporter)
            .with_sampler(Sampler::ParentBased(Box::new(Sampler::TraceIdRatioBased(ratio))))
            .with_resource(Resource::builder().with_service_name(service).build())
            .build();
        Ok(Self { tracer: provider.tracer("intentd"), provider })
    }

    /// `header` looks up the caller's trace context.
    pub fn begin<'h>(&self, name: &'static str, header: impl Fn(&str) -> Option<&'h str>) -> Span {
        let propagator = TraceContextPropagator::new();
        let sent = |field: &str| Some((field.to_owned(), header(field)?.to_owned()));
        let parent =
            propagator.extract(&propagator.fields().filter_map(sent).collect::<HashMap<_, _>>());
        let span = self.tracer.span_builder(name).with_kind(SpanKind::Server);
        Span(span.start_with_context(&self.tracer, &parent).into())
    }

    /// Sends the spans that are waiting, before the process exits.
    pub fn flush(&self) {
        if let Err(error) = self.provider.shutdown_with_timeout(FLUSH_TIMEOUT) {
            tracing::warn!("the last spans were not exported: {error}");
        }
    }
}

impl Span {
    pub fn trace_id(&self) -> String {
        self.0.span_context().trace_id().to_string()
    }

    pub fn end(self, summary: &Summary<'_>) {
        let Self(mut span) = self;
        if !span.is_recording() {
            return;
        }
        span.set_attributes([
            KeyValue::new("intentd.request_id", summary.id.to_owned()),
            KeyValue::new("intentd.protocol", summary.protocol.name()),
            KeyValue::new("http.response.status_code", i64::from(summary.status)),
        ]);
        if let Some((model, version)) = summary.version {
            span.set_attribute(KeyValue::new("intentd.model", model.to_owned()));
            span.set_attribute(KeyValue::new("intentd.version", version.to_string()));
        }
        if let Some(code) = summary.code {
            span.set_attribute(KeyValue::new("error.type", code));
        }
        if summary.status >= 500 {
            span.set_status(Status::error(""));
        }
        span.end();
    }
}
