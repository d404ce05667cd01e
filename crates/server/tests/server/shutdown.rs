use std::net::TcpStream;

use rustix::process::Signal;
use serde_json::json;

use crate::models;
use crate::server::{Server, wait_until};
use crate::wire::OpenPost;

const BODY: &str = r#"{"query": "time"}"#;

/// A server, and a request whose body it waits for.
fn mid_request(flags: &[&str]) -> (Server, OpenPost) {
    let server = Server::start(&models::small(), &[flags, &["--client-timeout=1h"]].concat());
    let length = format!("Content-Length: {}", BODY.len());
    let mut post = OpenPost::begin(&server, &[&length, "Expect: 100-continue"]);
    assert_eq!(post.receive().0, 100);
    (server, post)
}

fn close_port(server: &Server) {
    server.signal(Signal::TERM);
    wait_until(|| TcpStream::connect(server.address).is_err());
}

#[test]
fn sigterm_first_fails_readiness_and_keeps_serving() {
    let server = Server::start(&models::small(), &["--shutdown-delay=1h"]);
    server.signal(Signal::TERM);
    wait_until(|| server.get("/readyz").status == 503);
    assert_eq!(server.get("/readyz").json(), json!({ "ready": false }));
    assert_eq!(server.get("/healthz").answer(), json!({ "live": true }));
    assert_eq!(server.metric("intentd_ready"), 0.0);

    let response = server.post(BODY);
    assert_eq!(response.answer()["reason"], "model");
    assert_eq!(response.headers["connection"], "close");
    assert_eq!(server.metric(r#"intentd_requests_total{status="503"}"#), 0.0);
}

#[test]
fn sigterm_then_finishes_requests_in_flight_and_exits_cleanly() {
    let (server, mut post) = mid_request(&["--shutdown-delay=50ms", "--drain-timeout=1h"]);
    close_port(&server);
    post.send(BODY);
    let (status, body) = post.receive();
    assert_eq!((status, body.contains(r#""reason":"model""#)), (200, true), "{body}");
    assert_eq!(server.wait().0.code(), Some(0));
}

#[test]
fn idle_connections_do_not_hold_up_the_exit() {
    let server = Server::start(&models::small(), &["--threads", "1"]);
    let _silent = TcpStream::connect(server.address).unwrap();
    let mut kept_alive = OpenPost::with_body(&server, BODY);
    assert_eq!(kept_alive.receive().0, 200);
    server.signal(Signal::TERM);
    assert_eq!(server.wait().0.code(), Some(0));
}

#[test]
fn ctrl_c_waits_for_nothing() {
    let (server, _stalled) = mid_request(&["--shutdown-delay=1h", "--drain-timeout=1h"]);
    server.signal(Signal::INT);
    assert_eq!(server.wait().0.code(), Some(0));
}

#[test]
fn a_second_sigterm_or_the_drain_time_out_gives_up_on_a_stalled_client() {
    for (timeout, signals_again) in [("--drain-timeout=1h", true), ("--drain-timeout=50ms", false)]
    {
        let (server, _stalled) = mid_request(&[timeout]);
        close_port(&server);
        if signals_again {
            server.signal(Signal::TERM);
        }
        let (status, log) = server.wait();
        assert_eq!(status.code(), Some(1));
        assert!(log.contains("stopped with requests unfinished"), "{log}");
    }
}
