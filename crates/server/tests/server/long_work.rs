//! One worker, kept busy by a request that would take many minutes.

use serde_json::{Value, json};

use crate::models;
use crate::server::{Server, wait_until};
use crate::wire::OpenPost;

const HUGE_ROWS: usize = 10_000;
const QUERIES_CLASSIFIED: &str = r#"intentd_queries_total{model="demo"}"#;

fn huge_request() -> Value {
    json!({ "queries": vec!["a ".repeat(32); HUGE_ROWS], "explain": true })
}

fn busy_server(queue: &str) -> (Server, OpenPost) {
    let flags = ["--threads=1", "--request-timeout=1h", "--max-queued-requests", queue];
    let server = Server::start(&models::slow(), &flags);
    let caller = OpenPost::with_body(&server, &huge_request().to_string());
    wait_until(|| server.metric(QUERIES_CLASSIFIED) > 0.0);
    (server, caller)
}

fn medium_request() -> Value {
    json!({ "query": "a ".repeat(100) })
}

#[test]
fn a_medium_request_overtakes_a_huge_one() {
    let (server, _caller) = busy_server("2");
    assert_eq!(server.classify(medium_request()).answer()["reason"], "model");
    assert_eq!(server.metric("intentd_queued_requests"), 1.0);
}

#[test]
fn a_full_queue_refuses_long_work_and_nothing_else() {
    let (server, _caller) = busy_server("1");
    let response = server.classify(medium_request());
    response.assert_refused(503, "overloaded", "try again");
    assert_eq!(response.headers["retry-after"], "1");
    assert_eq!(server.metric(r#"intentd_shed_requests_total{reason="overloaded"}"#), 1.0);

    assert_eq!(server.get("/classify?q=time").answer()["reason"], "model");
    assert_eq!(server.get("/healthz").answer(), json!({ "live": true }));
}

#[test]
fn work_stops_when_its_caller_leaves() {
    let (server, caller) = busy_server("1");
    drop(caller);
    server.wait_for_metric("intentd_queued_requests", 0.0);
    server.wait_for_metric(r#"intentd_requests_total{model="demo",status="499"}"#, 1.0);
    assert_eq!(server.metric(r#"intentd_shed_requests_total{reason="abandoned"}"#), 1.0);

    // The only worker has left the huge request for good once it has answered another.
    server.classify(medium_request()).answer();
    let classified = server.metric(QUERIES_CLASSIFIED);
    server.classify(medium_request()).answer();
    assert_eq!(server.metric(QUERIES_CLASSIFIED), classified + 1.0);
    assert!(classified < HUGE_ROWS as f64);
}

#[test]
fn three_times_the_capacity_is_shed_while_health_checks_are_answered() {
    const PLACES: usize = 4;
    let flags = ["--threads=1", "--request-timeout=1h", "--max-queued-requests=4"];
    let server = Server::start(&models::slow(), &flags);
    // Each takes a place once only, being small enough to parse on the spot.
    let long = json!({ "queries": vec!["a ".repeat(64); 120], "explain": true }).to_string();
    let send = |_| OpenPost::with_body(&server, &long);
    let _admitted = Vec::from_iter((0..PLACES).map(send));
    server.wait_for_metric("intentd_queued_requests", PLACES as f64);

    for mut caller in Vec::from_iter((0..2 * PLACES).map(send)) {
        assert_eq!(caller.receive().0, 503);
        assert_eq!(server.get("/readyz").answer(), json!({ "ready": true }));
    }
    // No refusal waited for any admitted request to finish.
    assert_eq!(server.metric(r#"intentd_requests_total{status="200"}"#), 0.0);
    assert_eq!(server.metric(r#"intentd_requests_total{status="503"}"#), 2.0 * PLACES as f64);
}

#[test]
fn work_stops_at_the_servers_deadline_which_a_caller_cannot_extend() {
    let server = Server::start(&models::slow(), &["--threads=1", "--request-timeout=200ms"]);
    let mut request = huge_request();
    request["timeout_ms"] = u64::MAX.into();
    server.classify(request).assert_refused(504, "deadline_exceeded", "within 200ms");
    assert_eq!(server.metric("intentd_queued_requests"), 0.0);
}

#[test]
fn a_caller_can_set_a_shorter_deadline() {
    let server = Server::start(&models::slow(), &["--threads=1"]);
    let mut request = huge_request();
    request["timeout_ms"] = 50.into();
    server.classify(request).assert_refused(504, "deadline_exceeded", "within 50ms");
    assert_eq!(server.metric(r#"intentd_shed_requests_total{reason="expired"}"#), 1.0);
    assert_eq!(server.metric(r#"intentd_requests_total{model="demo",status="504"}"#), 1.0);
}
