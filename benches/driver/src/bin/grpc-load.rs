//! A closed-loop load generator for gRPC, which wrk does not speak.
#![forbid(unsafe_code)]

use std::fs;
use std::future::poll_fn;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use axum::http::Request;
use bytes::{Buf, Bytes, BytesMut};
use clap::Parser;
use h2::client::{ResponseFuture, SendRequest};
use h2::{RecvStream, SendStream};
use intent_proto::v1::classify_stream_response::Outcome;
use intent_proto::v1::{ClassifyRequest, ClassifyResponse, ClassifyStreamResponse};
use prost::Message;
use serde_json::json;
use tokio::net::TcpStream;
use tokio::task::JoinSet;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PATIENCE: Duration = Duration::from_secs(30);

/// These keep 64 queries in flight, as wrk does. A stream's server works on 8 at once.
const CONNECTIONS: usize = 8;
const QUERIES_A_CONNECTION: usize = 8;

/// A message follows a byte that says it is not compressed, and four of its length.
const PREFIX: usize = 5;

/// Classifies queries on a loopback port, and prints JSON. A refusal is an error.
#[derive(Parser)]
#[command(after_help = "Example:\n  grpc-load 8080 queries.txt --seconds 4 --stream")]
struct Arguments {
    port: u16,
    /// A query a line.
    queries: PathBuf,
    #[arg(long)]
    seconds: u64,
    /// One call of ClassifyStream a connection, and not one of Classify a query.
    #[arg(long)]
    stream: bool,
}

struct Caller {
    client: SendRequest<Bytes>,
    requests: Arc<[Bytes]>,
    next: usize,
    end: Instant,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Arguments { port, queries, seconds, stream } = Arguments::parse();
    let requests: Arc<[Bytes]> = fs::read_to_string(queries)?.lines().map(request).collect();
    ensure!(!requests.is_empty(), "there are no queries");

    let (start, mut running) = (Instant::now(), JoinSet::new());
    let end = start + Duration::from_secs(seconds);
    let callers_a_connection = if stream { 1 } else { QUERIES_A_CONNECTION };
    for _ in 0..CONNECTIONS {
        let socket = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
        socket.set_nodelay(true)?;
        let (client, connection) = h2::client::handshake(socket).await?;
        tokio::spawn(connection);
        for _ in 0..callers_a_connection {
            let next = running.len() * requests.len() / (CONNECTIONS * callers_a_connection);
            let caller = Caller { client: client.clone(), requests: requests.clone(), next, end };
            running.spawn(async move {
                if stream { caller.stream().await } else { caller.unary().await }
            });
        }
    }
    let counts = tokio::time::timeout_at((end + PATIENCE).into(), running.join_all()).await;
    let counts = counts.context("the server stopped answering")?;
    let replies = counts.into_iter().sum::<Result<usize>>()?;
    println!("{}", json!({"replies": replies, "microseconds": start.elapsed().as_micros()}));
    Ok(())
}

fn request(query: &str) -> Bytes {
    let message = ClassifyRequest { query: query.into(), ..Default::default() }.encode_to_vec();
    [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat().into()
}

impl Caller {
    async fn unary(mut self) -> Result<usize> {
        let mut answered = 0;
        while Instant::now() < self.end {
            let (response, mut requests) = self.call("Classify").await?;
            requests.send_data(self.next_request(), true)?;
            let mut responses = Responses::to(response).await?;
            responses.next::<ClassifyResponse>().await?.result.context("there is no answer")?;
            // Leaving before the end would reset the stream.
            while responses.body.data().await.is_some() {}
            responses.body.trailers().await?;
            answered += 1;
        }
        Ok(answered)
    }

    async fn stream(mut self) -> Result<usize> {
        let (response, mut requests) = self.call("ClassifyStream").await?;
        for _ in 0..QUERIES_A_CONNECTION {
            requests.send_data(self.next_request(), false)?;
        }
        let (mut responses, mut answered) = (Responses::to(response).await?, 0);
        while Instant::now() < self.end {
            match responses.next::<ClassifyStreamResponse>().await?.outcome {
                Some(Outcome::Response(_)) => answered += 1,
                refusal => bail!("a query was refused: {refusal:?}"),
            }
            requests.send_data(self.next_request(), false)?;
        }
        Ok(answered)
    }

    async fn call(&mut self, method: &str) -> Result<(ResponseFuture, SendStream<Bytes>)> {
        let head = Request::post(format!("http://localhost/intent.v1.IntentService/{method}"));
        let head = head.header("content-type", "application/grpc").header("te", "trailers");
        poll_fn(|context| self.client.poll_ready(context)).await?;
        Ok(self.client.send_request(head.body(())?, false)?)
    }

    fn next_request(&mut self) -> Bytes {
        self.next = (self.next + 1) % self.requests.len();
        self.requests[self.next].clone()
    }
}

struct Responses {
    body: RecvStream,
    received: BytesMut,
}

impl Responses {
    async fn to(call: ResponseFuture) -> Result<Self> {
        Ok(Self { body: call.await?.into_body(), received: BytesMut::new() })
    }

    async fn next<M: Message + Default>(&mut self) -> Result<M> {
        let length = self.take(PREFIX).await?.split_off(1).get_u32();
        Ok(M::decode(self.take(length as usize).await?)?)
    }

    async fn take(&mut self, count: usize) -> Result<BytesMut> {
        while self.received.len() < count {
            let chunk = self.body.data().await.context("the call was refused")??;
            self.body.flow_control().release_capacity(chunk.len())?;
            self.received.extend_from_slice(&chunk);
        }
        Ok(self.received.split_to(count))
    }
}
