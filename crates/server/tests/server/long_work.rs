//! One worker, kept busy by a request that would take many minutes.

use std::thread;

use serde_json::{Value, json};

use crate::models;
use crate::server::Server;
use crate::wire::OpenPost;

const HUGE_ROWS: usize = 10_000;
const QUERIES_CLASSIFIED: &str = r#"intentd_queries_total{model="demo"}"#;

fn busy_server(queue: &str) -> (Server, OpenPost) {
    let server = Server::start(&models::slow(), &["--threads=1", "--max-queued-requests", queue]);
    let huge = json!({ "queries": vec!["a ".repeat(32); HUGE_ROWS], "explain": true });
    let caller = OpenPost::with_body(&server, &huge.to_string());
    while server.metric(QUERIES_CLASSIFIED) == 0.0 {
        thread::yield_now();
    }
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

    assert_eq!(server.get("/classify?q=time").answer()["reason"], "model");
    assert_eq!(server.get("/healthz").answer(), json!({ "live": true }));
}

#[test]
fn work_stops_when_its_caller_leaves() {
    let (server, caller) = busy_server("1");
    drop(caller);
    server.wait_for_queue_of(0);

    // The only worker has left the huge request for good once it has answered another.
    server.classify(medium_request()).answer();
    let classified = server.metric(QUERIES_CLASSIFIED);
    server.classify(medium_request()).answer();
    assert_eq!(server.metric(QUERIES_CLASSIFIED), classified + 1.0);
    assert!(classified < HUGE_ROWS as f64);
}
