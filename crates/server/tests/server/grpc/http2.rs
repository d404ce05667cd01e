//! The connections that gRPC comes on.

use std::io::{Read, Write};
use std::net::TcpStream;

use http_body_util::BodyExt;
use hyper::Request;
use rustix::process::Signal;
use tonic::Code;
use tonic::body::Body;

use super::client::{Client, assert_refused};
use crate::models;
use crate::server::Server;

#[tokio::test]
async fn plain_requests_are_answered_as_over_http_1() {
    let server = Server::start(&models::small(), &[]);
    let client = Client::connect(&server).await;
    let path = "/classify?q=time";
    for (method, expected) in [("GET", server.get(path).text), ("HEAD", String::new())] {
        let request = Request::builder().method(method).uri(server.url(path));
        let response = client.send(request.body(Body::empty()).unwrap()).await;
        assert_eq!(response.into_body().collect().await.unwrap().to_bytes(), expected);
    }
}

#[tokio::test]
async fn an_idle_connection_is_told_to_leave() {
    let server = Server::start(&models::small(), &["--idle-timeout=300ms"]);
    let Client { sender: _sender, connection } = Client::connect(&server).await;
    connection.await.unwrap().unwrap();
    assert!(server.metric(r#"intentd_dropped_connections_total{reason="idle"}"#) >= 1.0);
}

#[tokio::test]
async fn a_connection_past_the_cap_gets_one_answer_and_it_may_be_a_health_check() {
    let server = Server::start(&models::small(), &["--max-connections=1"]);
    let seated = Client::connect(&server).await;
    seated.classify("time").await.unwrap();

    let refused = Client::connect(&server).await;
    assert_refused(refused.classify("time").await, Code::Unavailable, "overloaded");
    refused.connection.await.unwrap().unwrap();
    let probe = Client::connect(&server).await;
    probe.call::<(), ()>("/grpc.health.v1.Health/Check", ()).await.unwrap();
}

#[test]
fn a_client_that_has_gone_silent_does_not_keep_the_server_from_stopping() {
    let server = Server::start(&models::small(), &[]);
    let mut silent = TcpStream::connect(server.address).unwrap();
    let no_settings = "\0\0\0\x04\0\0\0\0\0";
    write!(silent, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n{no_settings}").unwrap();
    silent.read_exact(&mut [0]).unwrap();
    server.signal(Signal::TERM);
    assert!(server.wait().0.success());
}
