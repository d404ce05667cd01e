use std::net::TcpStream;
use std::thread;

use rustix::process::Signal;

use crate::models;
use crate::server::Server;
use crate::wire::OpenPost;

const BODY: &str = r#"{"query": "time"}"#;

/// A server that has stopped listening, and a request whose body it still waits for.
fn draining_after(signal: Signal) -> (Server, OpenPost) {
    let server = Server::start(&models::small(), &[]);
    let length = format!("Content-Length: {}", BODY.len());
    let mut post = OpenPost::begin(&server, &[&length, "Expect: 100-continue"]);
    assert_eq!(post.receive().0, 100);

    server.signal(signal);
    while TcpStream::connect(server.address).is_ok() {
        thread::yield_now();
    }
    (server, post)
}

#[test]
fn either_signal_finishes_requests_in_flight_and_exits_cleanly() {
    for signal in [Signal::INT, Signal::TERM] {
        let (server, mut post) = draining_after(signal);
        post.send(BODY);
        let (status, body) = post.receive();
        assert_eq!((status, body.contains(r#""reason":"model""#)), (200, true), "{body}");
        assert_eq!(server.wait().0.code(), Some(0));
    }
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
fn a_second_signal_gives_up_on_a_stalled_client() {
    let (server, _stalled) = draining_after(Signal::INT);
    server.signal(Signal::INT);
    let (status, log) = server.wait();
    assert_eq!(status.code(), Some(1));
    assert!(log.contains("stopped with requests unfinished"), "{log}");
}
