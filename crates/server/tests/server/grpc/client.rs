//! One HTTP/2 connection, with tonic's client on top.

use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream};
use hyper::body::Incoming;
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper::{Request, Response};
use hyper_util::rt::{TokioExecutor, TokioIo};
use intent_proto::v1::{ClassifyRequest, ClassifyResponse};
use prost::Message;
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tonic::body::Body;
use tonic::client::Grpc;
use tonic::{Code, IntoRequest, Status, Streaming};
use tonic_prost::ProstCodec;

use crate::server::Server;

pub const CLASSIFY: &str = "/intent.v1.IntentService/Classify";
pub const BULK: &str = "/intent.v1.IntentService/ClassifyBulk";
pub const STREAM: &str = "/intent.v1.IntentService/ClassifyStream";
pub const EMBED: &str = "/intent.v1.IntentService/Embed";
pub const INFER: &str = "/inference.GRPCInferenceService/ModelInfer";

pub struct Client {
    pub sender: SendRequest<Body>,
    /// Ends when the connection does.
    pub connection: JoinHandle<hyper::Result<()>>,
}

struct Channel(SendRequest<Body>);

impl Client {
    pub async fn connect(server: &Server) -> Self {
        let stream = TcpStream::connect(server.address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let mut builder = Builder::new(TokioExecutor::new());
        // Small, so that a client that is not reading soon holds the server back.
        builder.initial_stream_window_size(64 * 1024);
        let (sender, connection) = builder.handshake(TokioIo::new(stream)).await.unwrap();
        Self { sender, connection: tokio::spawn(connection) }
    }

    pub async fn call<In: Message + 'static, Out: Message + Default + 'static>(
        &self,
        method: &'static str,
        request: impl IntoRequest<In>,
    ) -> Result<Out, Status> {
        let (request, path) = (request.into_request(), method.parse().unwrap());
        Ok(self.grpc().unary(request, path, ProstCodec::default()).await?.into_inner())
    }

    pub async fn classify(&self, query: &str) -> Result<ClassifyResponse, Status> {
        self.call(CLASSIFY, asking(query)).await
    }

    pub async fn open<In: Message + 'static, Out: Message + Default + 'static>(
        &self,
        method: &'static str,
        requests: tonic::Request<impl Stream<Item = In> + Send + 'static>,
    ) -> Result<Streaming<Out>, Status> {
        let path = method.parse().unwrap();
        Ok(self.grpc().streaming(requests, path, ProstCodec::default()).await?.into_inner())
    }

    pub async fn send(&self, request: Request<Body>) -> Response<Incoming> {
        self.sender.clone().send_request(request).await.unwrap()
    }

    fn grpc(&self) -> Grpc<Channel> {
        Grpc::with_origin(Channel(self.sender.clone()), "http://localhost".parse().unwrap())
    }
}

impl tower_service::Service<Request<Body>> for Channel {
    type Response = Response<Incoming>;
    type Error = hyper::Error;
    type Future = BoxFuture<'static, hyper::Result<Self::Response>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<hyper::Result<()>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        self.0.send_request(request).boxed()
    }
}

pub fn asking(query: &str) -> ClassifyRequest {
    ClassifyRequest { query: query.into(), ..Default::default() }
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Status>, status: Code, code: &str) {
    let refusal = outcome.unwrap_err();
    let ours = refusal.metadata().get("intentd-code").map(|code| code.to_str().unwrap());
    assert_eq!((refusal.code(), ours), (status, Some(code)), "{}", refusal.message());
}
