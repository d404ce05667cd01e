use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};
use intent_proto::v1::classify_stream_response::Outcome;
use intent_proto::v1::{ClassifyRequest, ClassifyStreamResponse};
use rustix::process::Signal;
use tokio::time::sleep;
use tonic::{Code, Request, Streaming};

use super::client::{Client, STREAM, asking, assert_refused};
use crate::models::{self, QUERIES};
use crate::server::Server;

type Responses = Streaming<ClassifyStreamResponse>;

async fn open(
    client: &Client,
    requests: impl Stream<Item = ClassifyRequest> + Send + 'static,
) -> Responses {
    client.open(STREAM, Request::new(requests)).await.unwrap()
}

fn one_and_then_silence() -> impl Stream<Item = ClassifyRequest> {
    stream::iter([asking("time")]).chain(stream::pending())
}

#[tokio::test]
async fn responses_keep_their_order_and_a_refusal_does_not_end_the_stream() {
    let server = Server::start(&models::slow(), &["--max-query-bytes=300", "--threads=2"]);
    let client = Client::connect(&server).await;
    let (slow, refused) = ("a ".repeat(100), "a".repeat(301));
    let queries = [&slow, QUERIES[0], &refused, "", QUERIES[1]].repeat(6);
    let requests = Vec::from_iter(queries.iter().map(|query| asking(query)));
    let mut responses = open(&client, stream::iter(requests)).await;
    for query in queries {
        match responses.message().await.unwrap().unwrap().outcome.unwrap() {
            Outcome::Response(response) => {
                assert_eq!(response, client.classify(query).await.unwrap())
            }
            Outcome::Error(error) => {
                assert_eq!((query, &*error.code), (&*refused, "query_too_long"))
            }
        }
    }
    assert_eq!(responses.message().await.unwrap(), None);
    assert_eq!(server.metric(r#"intentd_requests_total{protocol="grpc",status="413"}"#), 6.0);
}

#[tokio::test]
async fn a_client_that_does_not_read_is_held_back_and_loses_nothing() {
    const REQUESTS: usize = 20_000;
    let server = Server::start(&models::small(), &[]);
    let client = Client::connect(&server).await;
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = sent.clone();
    let requests = stream::repeat(asking(&"lisbon".repeat(30))).take(REQUESTS);
    let responses =
        open(&client, requests.inspect(move |_| _ = counter.fetch_add(1, Relaxed))).await;

    let mut before = 0;
    while before == 0 || before != sent.load(Relaxed) {
        before = sent.load(Relaxed);
        sleep(Duration::from_millis(300)).await;
    }
    assert!(before < REQUESTS / 2, "{before} were sent");
    client.classify("the connection's other calls go on").await.unwrap();
    assert_eq!(responses.map(Result::unwrap).count().await, REQUESTS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_never_reads_loses_its_stream_and_not_its_connection() {
    let server = Server::start(&models::small(), &["--client-timeout=500ms"]);
    let client = Client::connect(&server).await;
    let _responses = open(&client, stream::repeat(asking("time"))).await;
    server.wait_for_metric(r#"intentd_dropped_connections_total{reason="slow"}"#, 1.0);
    client.classify("time").await.unwrap();
}

#[tokio::test]
async fn a_silent_stream_outlasts_the_idle_time_out_and_ends_at_its_deadline() {
    let server = Server::start(&models::small(), &["--idle-timeout=300ms"]);
    let client = Client::connect(&server).await;
    let mut request = Request::new(one_and_then_silence());
    request.set_timeout(Duration::from_millis(1500));
    let mut responses: Responses = client.open(STREAM, request).await.unwrap();
    responses.message().await.unwrap().unwrap();
    assert_refused(responses.message().await, Code::DeadlineExceeded, "deadline_exceeded");
}

#[tokio::test(flavor = "multi_thread")]
async fn open_streams_do_not_keep_the_server_from_stopping() {
    let server = Server::start(&models::small(), &[]);
    let client = Client::connect(&server).await;
    let mut responses = open(&client, one_and_then_silence()).await;
    responses.message().await.unwrap().unwrap();
    let reflection = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
    let _reflection =
        client.open::<(), ()>(reflection, Request::new(stream::pending())).await.unwrap();

    server.signal(Signal::TERM);
    assert_refused(responses.message().await, Code::Unavailable, "stopping");
    let (status, log) = server.wait();
    assert!(status.success(), "{log}");
}
