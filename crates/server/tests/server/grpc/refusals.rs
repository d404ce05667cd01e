//! Keys, limits, deadlines and malformed calls.

use std::convert::Infallible;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use http_body_util::StreamBody;
use hyper::body::{Bytes, Frame};
use intent_proto::v1::*;
use tonic::body::Body;
use tonic::{Code, Request, Status};

use super::client::{BULK, CLASSIFY, Client, asking, assert_refused};
use crate::models;
use crate::server::{Server, intentd, wait_until};

async fn bulk(client: &Client, queries: Vec<String>) -> Result<ClassifyBulkResponse, Status> {
    client.call(BULK, ClassifyBulkRequest { queries, ..Default::default() }).await
}

/// Sends these bytes as a call's body, and then ends it or else stalls.
async fn raw(client: &Client, bytes: &'static [u8], ends: bool) -> Result<(), Status> {
    let sent = stream::iter([Ok::<_, Infallible>(Frame::data(Bytes::from(bytes)))]);
    let body = Body::new(StreamBody::new(sent.chain(stream::pending().take(usize::from(!ends)))));
    let request = hyper::Request::post(format!("http://localhost{CLASSIFY}"));
    let response =
        client.send(request.header("content-type", "application/grpc").body(body).unwrap()).await;
    Status::from_header_map(response.headers()).map_or(Ok(()), Err)
}

fn huge_request() -> Request<ClassifyBulkRequest> {
    let options = Some(Options { explain: true, ..Default::default() });
    Request::new(ClassifyBulkRequest {
        queries: vec!["a ".repeat(32); 10_000],
        routing: None,
        options,
    })
}

#[tokio::test]
async fn a_key_is_needed_as_over_http() {
    let server = Server::start_with(&models::small(), intentd().env("INTENTD_API_KEY", "sesame"));
    let client = Client::connect(&server).await;
    let with = async |name: &'static str, value: &str| {
        let mut request = Request::new(asking("time"));
        request.metadata_mut().insert(name, value.parse().unwrap());
        client.call::<ClassifyRequest, ClassifyResponse>(CLASSIFY, request).await
    };
    with("authorization", "Bearer sesame").await.unwrap();
    with("x-api-key", "sesame").await.unwrap();
    assert_refused(with("x-api-key", "wrong").await, Code::Unauthenticated, "unauthenticated");

    let ours = ["Classify", "ClassifyBulk", "ClassifyStream", "Embed", "ListModels"];
    let theirs = ["ServerMetadata", "ModelReady", "ModelMetadata", "ModelInfer"];
    let ours = ours.map(|method| format!("/intent.v1.IntentService/{method}"));
    let theirs = theirs.map(|method| format!("/inference.GRPCInferenceService/{method}"));
    for method in ours.into_iter().chain(theirs) {
        let outcome = client.call::<(), ()>(method.leak(), ()).await;
        assert_refused(outcome, Code::Unauthenticated, "unauthenticated");
    }
    for probe in ["/grpc.health.v1.Health/Check", "/inference.GRPCInferenceService/ServerReady"] {
        client.call::<(), ()>(probe, ()).await.unwrap();
    }
    assert_eq!(server.metric(r#"intentd_requests_total{protocol="grpc",status="401"}"#), 10.0);
}

#[tokio::test]
async fn limits_and_mistakes_have_the_codes_that_they_have_over_http() {
    let flags = ["--max-queries=3", "--max-query-bytes=20", "--max-body-bytes=100000"];
    let server = Server::start(&models::small(), &flags);
    let client = Client::connect(&server).await;
    let past_limits = [
        (vec!["a".into(); 4], "too_many_queries"),
        (vec![String::new(); 40_000], "too_many_queries"),
        (vec!["a".repeat(21)], "query_too_long"),
        (vec!["a".repeat(1 << 20)], "body_too_large"),
    ];
    for (queries, code) in past_limits {
        assert_refused(bulk(&client, queries).await, Code::ResourceExhausted, code);
    }
    let classify = async |request| client.call::<ClassifyRequest, ()>(CLASSIFY, request).await;
    let routing = Some(Routing { model: "模型\n".into(), ..Default::default() });
    let unknown = classify(ClassifyRequest { routing, ..asking("a") }).await;
    assert!(unknown.as_ref().unwrap_err().message().contains("`模型\n`"));
    assert_refused(unknown, Code::NotFound, "unknown_model");
    let options = Some(Options { threshold: Some(f32::NAN), ..Default::default() });
    let not_a_number = classify(ClassifyRequest { options, ..asking("a") }).await;
    assert_refused(not_a_number, Code::InvalidArgument, "invalid_field");
    assert_refused(
        client.call::<(), ()>("/no.Such/Method", ()).await,
        Code::Unimplemented,
        "not_found",
    );
    client.classify("time").await.unwrap();
}

#[tokio::test]
async fn a_call_that_is_framed_wrongly_or_stalls_is_refused() {
    let server = Server::start(&models::small(), &["--client-timeout=300ms"]);
    let client = Client::connect(&server).await;
    let cases: [(&[u8], _, _, _); 8] = [
        (b"", true, Code::InvalidArgument, "malformed_message"),
        (b"\0\0\0\0\0\0\0\0\0\0", true, Code::InvalidArgument, "malformed_message"),
        (b"\0\0\0\0\x03\x0a\x01\xff", true, Code::InvalidArgument, "malformed_message"),
        (b"\0\0\0\0\x09\x0a", true, Code::InvalidArgument, "broken_body"),
        (b"\x01\0\0\0\0", true, Code::Unimplemented, "compressed"),
        (b"\0\xff\xff\xff\xff", false, Code::ResourceExhausted, "body_too_large"),
        (b"\0\0\0\0\x09\x0a", false, Code::DeadlineExceeded, "slow_body"),
        (b"", false, Code::DeadlineExceeded, "slow_body"),
    ];
    for (bytes, ends, status, code) in cases {
        assert_refused(raw(&client, bytes, ends).await, status, code);
    }
}

#[tokio::test]
async fn work_stops_at_the_callers_deadline() {
    let server = Server::start(&models::slow(), &["--threads=1", "--request-timeout=1h"]);
    let mut request = huge_request();
    // This client only sends its time-out, and leaves it to the server to keep.
    request.set_timeout(Duration::from_millis(200));
    let outcome =
        Client::connect(&server).await.call::<ClassifyBulkRequest, ()>(BULK, request).await;
    assert_refused(outcome, Code::DeadlineExceeded, "deadline_exceeded");
    server.wait_for_metric("intentd_queued_requests", 0.0);
    assert_eq!(server.metric(r#"intentd_requests_total{protocol="grpc",status="504"}"#), 1.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn work_stops_when_it_is_cancelled_and_the_connection_goes_on() {
    let flags = ["--threads=1", "--request-timeout=1h", "--max-queued-requests=1"];
    let server = Server::start(&models::slow(), &flags);
    let client = Client::connect(&server).await;
    let medium = "a ".repeat(100);
    let is_at_work = || server.metric("intentd_queries_total") > 0.0;
    tokio::select! {
        biased;
        outcome = client.call::<ClassifyBulkRequest, ()>(BULK, huge_request()) => panic!("{outcome:?}"),
        () = async {
            wait_until(is_at_work);
            assert_refused(client.classify(&medium).await, Code::Unavailable, "overloaded");
        } => {}
    }
    server.wait_for_metric(r#"intentd_requests_total{protocol="grpc",status="499"}"#, 1.0);
    server.wait_for_metric("intentd_queued_requests", 0.0);
    client.classify(&medium).await.unwrap();
}
