use futures_util::stream;
use rustix::process::Signal;
use tonic::{Code, Request, Streaming};
use tonic_health::pb::health_check_response::ServingStatus::{NotServing, Serving};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use super::client::{Client, assert_refused};
use crate::repository::Repository;
use crate::server::Server;

#[tokio::test(flavor = "multi_thread")]
async fn health_follows_readiness_from_an_empty_repository_to_the_end() {
    let repository = Repository::with(&[]);
    let server = Server::spawn(repository.intentd().arg("--shutdown-delay=1s"));
    let client = Client::connect(&server).await;
    let check = async |service: &str| {
        let request = HealthCheckRequest { service: service.into() };
        let response = client.call("/grpc.health.v1.Health/Check", request).await;
        response.map(|response: HealthCheckResponse| response.status())
    };
    assert_eq!(check("").await.unwrap(), NotServing);
    assert_eq!(check("liveness").await.unwrap(), Serving);
    assert_refused(check("no.Such").await, Code::NotFound, "not_found");
    assert_refused(client.classify("time").await, Code::Unavailable, "no_model");

    let whole_server = Request::new(stream::iter([HealthCheckRequest::default()]));
    let mut changes: Streaming<HealthCheckResponse> =
        client.open("/grpc.health.v1.Health/Watch", whole_server).await.unwrap();
    let mut next = async || changes.message().await.map(|change| change.unwrap().status());
    assert_eq!(next().await.unwrap(), NotServing);
    repository.add("demo", 1);
    assert_eq!(next().await.unwrap(), Serving);
    assert_eq!(check("intent.v1.IntentService").await.unwrap(), Serving);
    server.signal(Signal::TERM);
    assert_eq!(next().await.unwrap(), NotServing);
    assert_refused(next().await, Code::Unavailable, "stopping");
    assert!(server.wait().0.success());
}
