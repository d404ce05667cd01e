use std::net::TcpListener;

use opentelemetry_proto::tonic::common::v1::any_value::Value::{IntValue, StringValue};
use opentelemetry_proto::tonic::trace::v1::Span;
use rustix::process::Signal;

use crate::collector::Collector;
use crate::logs::{MARKER, send_markers};
use crate::models;
use crate::server::{Server, intentd, wait_until};

const TRACE: u128 = 0x4bf92f3577b34da6a3ce929d0e0e4736;
const PARENT: u64 = 0x00f067aa0ba902b7;

fn traced_server(flags: &[&str]) -> (Collector, Server) {
    let collector = Collector::start();
    let mut command = intentd();
    command.arg(&collector.flag).args(flags).env("OTEL_BSP_SCHEDULE_DELAY", "20");
    (collector, Server::start_with(&models::small(), command.env("NO_PROXY", "*")))
}

fn traceparent(sampled: bool) -> String {
    format!("00-{TRACE:032x}-{PARENT:016x}-0{}", u8::from(sampled))
}

fn attribute(span: &Span, name: &str) -> String {
    let found = span.attributes.iter().find(|attribute| attribute.key == name);
    match found.and_then(|attribute| attribute.value.clone()?.value) {
        Some(StringValue(text)) => text,
        Some(IntValue(number)) => number.to_string(),
        other => panic!("{name} is {other:?}"),
    }
}

#[test]
fn a_span_joins_the_callers_trace_and_names_the_version() {
    let (collector, server) = traced_server(&["--log-level=debug"]);
    server.get("/healthz");
    let response = server.get_with("/classify?q=time", ("traceparent", &traceparent(true)));
    wait_until(|| !collector.spans().is_empty());

    let [span] = &collector.spans()[..] else { panic!("a health check was traced") };
    assert_eq!(span.trace_id, TRACE.to_be_bytes());
    assert_eq!(span.parent_span_id, PARENT.to_be_bytes());
    let names = ["intentd.model", "intentd.version", "http.response.status_code"];
    assert_eq!(names.map(|name| attribute(span, name)), ["demo", "1", "200"]);
    assert_eq!(response.headers["x-request-id"], attribute(span, "intentd.request_id"));
    assert!(server.log().contains(&format!("{TRACE:032x}")));
}

#[test]
fn the_callers_choice_to_sample_outranks_the_ratio() {
    let (collector, server) = traced_server(&["--trace-ratio=0"]);
    for header in ["", "not a traceparent", &traceparent(false)] {
        server.get_with("/classify?q=time", ("traceparent", header)).answer();
    }
    server.get_with("/classify", ("traceparent", &traceparent(true)));
    wait_until(|| !collector.spans().is_empty());
    let codes = Vec::from_iter(collector.spans().iter().map(|span| attribute(span, "error.type")));
    assert_eq!(codes, ["missing_query"]);
}

#[test]
fn query_text_reaches_no_span() {
    let (collector, server) = traced_server(&[]);
    send_markers(&server);
    wait_until(|| collector.spans().len() == 10);
    assert!(!String::from_utf8_lossy(&collector.bytes()).contains(MARKER));
}

#[test]
fn spans_that_are_waiting_are_sent_at_exit() {
    let collector = Collector::start();
    let mut command = intentd();
    command.arg(&collector.flag).env("OTEL_BSP_SCHEDULE_DELAY", "3600000").env("NO_PROXY", "*");
    let server = Server::start_with(&models::small(), &mut command);
    server.get("/classify?q=time").answer();
    server.signal(Signal::TERM);
    assert!(server.wait().0.success());
    wait_until(|| collector.spans().len() == 1);
}

#[test]
fn a_collector_that_never_answers_holds_up_neither_requests_nor_the_exit() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = intentd();
    command.arg(format!("--otlp-endpoint=http://{}", silent.local_addr().unwrap()));
    command.env("OTEL_BSP_MAX_QUEUE_SIZE", "4").env("NO_PROXY", "*");
    let server = Server::start_with(&models::small(), &mut command);
    for _ in 0..50 {
        server.get("/classify?q=time").answer();
    }
    server.signal(Signal::TERM);
    assert!(server.wait().0.success());
}
