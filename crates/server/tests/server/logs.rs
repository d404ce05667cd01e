use std::collections::BTreeSet;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::models;
use crate::server::{Server, assert_fails, intentd};

pub const MARKER: &str = "zxqmarker";

/// Puts the marker wherever a request has room for text, in requests both good and bad.
pub fn send_markers(server: &Server) {
    let bodies = [
        json!({ "query": MARKER, "key": MARKER, "explain": true }),
        json!({ "queries": vec![MARKER; 5000] }),
        json!({ "query": MARKER.repeat(1000) }),
        json!({ "query": MARKER, "model": MARKER }),
        json!({ "top_k": MARKER }),
        json!({ MARKER: 1 }),
    ];
    for body in bodies {
        server.classify(body);
    }
    server.post(format!(r#"{{"query": {MARKER}}}"#));
    for path in ["/", "/classify?", "/classify?q=", "/classify?q=%FF", "/healthz?q="] {
        server.get(&format!("{path}{MARKER}"));
    }
}

#[test]
fn query_text_reaches_no_log_or_metric() {
    for format in ["plain", "json"] {
        let server =
            Server::start(&models::small(), &["--log-level=trace", "--log-format", format]);
        send_markers(&server);
        let metrics = server.get("/metrics").text;
        server.signal(Signal::TERM);
        let (_, log) = server.wait();
        assert!(log.contains("TRACE") && log.contains("malformed_json"), "{log}");
        assert!(!log.contains(MARKER), "{log}");
        assert!(!metrics.contains(MARKER), "{metrics}");
    }
}

#[test]
fn json_logs_have_a_line_for_each_request_under_its_id() {
    let server = Server::start(&models::small(), &["--log-level=debug", "--log-format=json"]);
    server.get_with("/classify?q=time", ("x-request-id", "from-caller-7")).answer();
    let refused = server.get("/classify");

    let lines = Vec::from_iter(server.log().lines().map(|line| line.parse::<Value>().unwrap()));
    let entry = |id: &str| {
        let line = lines.iter().find(|line| line["request_id"] == id).unwrap();
        json!([line["status"], line["code"], line["model"], line["version"]])
    };
    assert_eq!(entry("from-caller-7"), json!([200, null, "demo", 1]));
    let id = refused.headers["x-request-id"].to_str().unwrap();
    assert_eq!(entry(id), json!([400, "missing_query", null, null]));
}

#[test]
fn requests_are_not_logged_by_default_but_the_servers_own_failures_are() {
    let server = Server::start(&models::with_head_weights(f32::MAX), &[]);
    server.get_with("/classify?q=", ("x-request-id", "answered"));
    server.get_with("/classify?q=time+in+lisbon", ("x-request-id", "went-wrong"));
    let log = server.log();
    assert!(log.contains("went-wrong") && !log.contains("answered"), "{log}");
}

#[test]
fn a_callers_id_is_echoed_only_if_it_is_plain_and_short() {
    let server = Server::start(&models::small(), &[]);
    let id_for = |sent: &str| {
        let response = server.get_with("/classify?q=a", ("x-request-id", sent));
        response.headers["x-request-id"].to_str().unwrap().to_owned()
    };
    assert_eq!(id_for("6f1c-4d:Root=1"), "6f1c-4d:Root=1");
    let made = BTreeSet::from(["", "a b", r#"x" level="ERROR"#, &"a".repeat(129)].map(id_for));
    assert_eq!(made.len(), 4);
    assert!(made.iter().all(|id| id.len() == 16 && u64::from_str_radix(id, 16).is_ok()));
}

#[test]
fn a_failure_to_start_is_json_too() {
    let flags = ["--log-format=json", "--models=/absent/demo.safetensors"];
    let line: Value = assert_fails(intentd().args(flags), &[]).parse().unwrap();
    assert!(line["message"].as_str().unwrap().contains("demo.safetensors"));
}
