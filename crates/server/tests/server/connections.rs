//! The cap on connections, and clients that are slow or idle.

use std::process::Command;

use serde_json::json;

use crate::models;
use crate::server::{Server, wait_until};
use crate::wire::OpenPost;

const BODY: &str = r#"{"query": "time"}"#;

fn dropped(reason: &str) -> String {
    format!(r#"intentd_dropped_connections_total{{reason="{reason}"}}"#)
}

fn seated(server: &Server) -> OpenPost {
    let mut post = OpenPost::with_body(server, BODY);
    assert_eq!(post.receive().0, 200);
    post
}

#[test]
fn past_the_cap_queries_are_refused_and_health_checks_are_not() {
    let server = Server::start(&models::small(), &["--max-connections=2"]);
    let (first, _second) = (seated(&server), seated(&server));

    let response = server.post(BODY);
    response.assert_refused(503, "overloaded", "too many connections");
    assert_eq!(response.headers["connection"], "close");
    assert_eq!(server.get("/healthz").answer(), json!({ "live": true }));
    assert_eq!(server.get("/readyz").answer(), json!({ "ready": true }));
    assert_eq!(server.metric(&dropped("limit")), 4.0);

    drop(first);
    wait_until(|| server.post(BODY).status == 200);
}

#[test]
fn silent_clients_past_the_cap_are_bounded_and_keep_no_health_check_out() {
    let server = Server::start(&models::small(), &["--max-connections=1", "--idle-timeout=1h"]);
    let _seated = seated(&server);
    let mut silent = Vec::from_iter((0..300).map(|_| OpenPost::connect(&server)));
    assert!(silent[0].is_closed());
    assert_eq!(server.get("/healthz").answer(), json!({ "live": true }));
    wait_until(|| server.metric("intentd_connections") <= 1.0 + 256.0);
}

#[test]
fn the_cap_shrinks_to_fit_the_limit_on_open_files() {
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -n 400 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_intentd")]);
    let server = Server::start_with(&models::small(), limited.arg("--listen=127.0.0.1:0"));
    let _silent = Vec::from_iter((0..420).map(|_| OpenPost::connect(&server)));
    assert_eq!(server.get("/healthz").answer(), json!({ "live": true }));
    assert!(server.log().contains("only 100 connections fit"), "{}", server.log());
}

#[test]
fn an_idle_connection_is_closed() {
    let server = Server::start(&models::small(), &["--idle-timeout=1s", "--client-timeout=1h"]);
    let (mut used, mut unused) = (seated(&server), OpenPost::connect(&server));
    assert!(used.is_closed() && unused.is_closed());
    assert_eq!(server.metric(&dropped("idle")), 2.0);
}

#[test]
fn headers_that_trickle_in_are_cut_off_and_an_idle_neighbour_is_not() {
    let server = Server::start(&models::small(), &["--client-timeout=1s", "--idle-timeout=1h"]);
    let (mut idle, mut slow) = (seated(&server), seated(&server));
    slow.send("GET /classify?q=");
    wait_until(|| !slow.try_send("a"));
    assert_eq!(server.metric(&dropped("slow")), 1.0);
    idle.send("GET /healthz HTTP/1.1\r\n\r\n");
    assert_eq!(idle.receive().0, 200);
}

#[test]
fn a_body_that_stalls_is_refused() {
    let server = Server::start(&models::small(), &["--client-timeout=1s"]);
    let mut post = OpenPost::begin(&server, &["Content-Length: 100"]);
    post.send("{");
    let (status, body) = post.receive();
    assert_eq!((status, body.contains("slow_body")), (408, true), "{body}");
    assert!(post.is_closed());
}

#[test]
fn a_client_that_does_not_read_its_reply_is_dropped() {
    let flags = ["--client-timeout=3s", "--idle-timeout=1h", "--max-queries=300000"];
    let server = Server::start(&models::small(), &flags);
    // The reply is several times what the sockets' buffers hold.
    let request = json!({ "queries": vec![""; 300_000], "top_k": 1 });
    let _deaf = OpenPost::with_body(&server, &request.to_string());
    server.wait_for_metric(&dropped("slow"), 1.0);
}

#[test]
fn a_request_that_is_being_worked_on_is_neither_slow_nor_idle() {
    let server = Server::start(&models::slow(), &["--client-timeout=1s", "--idle-timeout=1s"]);
    let long =
        json!({ "queries": vec!["a ".repeat(64); 120], "explain": true, "timeout_ms": 2000 });
    assert_eq!(OpenPost::with_body(&server, &long.to_string()).receive().0, 504);
}
