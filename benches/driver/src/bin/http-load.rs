//! A closed-loop load generator, for machines that have no `wrk`.
#![forbid(unsafe_code)]

use std::fs;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

/// Gives up on a server that has stopped answering.
const PATIENCE: Duration = Duration::from_secs(30);

/// Posts queries to /classify on a loopback port, each caller waiting for its answer. Prints JSON.
#[derive(Parser)]
#[command(after_help = "Example:\n  http-load 8080 queries.txt --callers 256 --milliseconds 4000")]
struct Arguments {
    port: u16,
    /// A query a line.
    queries: PathBuf,
    #[arg(long, default_value_t = 256)]
    callers: usize,
    #[arg(long, default_value_t = 4000)]
    milliseconds: u64,
}

#[derive(Default)]
struct Tally {
    /// Of the requests that were answered with 200.
    latencies: Vec<Duration>,
    failures: usize,
}

#[tokio::main(worker_threads = 4)]
async fn main() -> Result<()> {
    let Arguments { port, queries, callers, milliseconds } = Arguments::parse();
    let text = fs::read_to_string(&queries)
        .with_context(|| format!("cannot read {}", queries.display()))?;
    let requests: Arc<[String]> = text.lines().map(request).collect();
    ensure!(!requests.is_empty(), "there are no queries");

    let mut connections = Vec::new();
    for _ in 0..callers {
        let connection = TcpStream::connect(SocketAddr::from((Ipv4Addr::LOCALHOST, port))).await?;
        connection.set_nodelay(true)?;
        connections.push(connection);
    }
    let (started, mut running) = (Instant::now(), JoinSet::new());
    let end = started + Duration::from_millis(milliseconds);
    for (caller, connection) in connections.into_iter().enumerate() {
        let calls = call(connection, requests.clone(), caller * requests.len() / callers, end);
        running.spawn(tokio::time::timeout_at((end + PATIENCE).into(), calls));
    }
    let mut total = Tally::default();
    for tally in running.join_all().await {
        let tally = tally.context("the server stopped answering")??;
        total.latencies.extend(tally.latencies);
        total.failures += tally.failures;
    }

    let Tally { mut latencies, failures } = total;
    let requests_a_second = latencies.len() as f64 / started.elapsed().as_secs_f64();
    latencies.sort_unstable();
    let p99 = latencies.get(latencies.len() * 99 / 100).context("no request was answered")?;
    let p99_milliseconds = p99.as_secs_f64() * 1e3;
    println!(
        "{}",
        json!({"requests_a_second": requests_a_second, "p99_milliseconds": p99_milliseconds, "failures": failures})
    );
    Ok(())
}

fn request(query: &str) -> String {
    let body = json!({"query": query}).to_string();
    let length = body.len();
    format!("POST /classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n{body}")
}

async fn call(
    connection: TcpStream,
    requests: Arc<[String]>,
    first: usize,
    end: Instant,
) -> Result<Tally> {
    let (mut connection, mut tally) = (BufReader::new(connection), Tally::default());
    for request in requests.iter().cycle().skip(first) {
        let sent = Instant::now();
        if sent >= end {
            break;
        }
        connection.write_all(request.as_bytes()).await?;
        match is_answered(&mut connection).await? {
            true => tally.latencies.push(sent.elapsed()),
            false => tally.failures += 1,
        }
    }
    Ok(tally)
}

/// Reads one whole response.
async fn is_answered(connection: &mut BufReader<TcpStream>) -> Result<bool> {
    let mut head = String::with_capacity(256);
    while !head.ends_with("\r\n\r\n") {
        ensure!(connection.read_line(&mut head).await? > 0, "the server closed a connection");
    }
    let mut headers = head.lines().filter_map(|line| line.split_once(": "));
    let length = headers.find(|(name, _)| name.eq_ignore_ascii_case("content-length"));
    let mut body = vec![0; length.context("a response has no length")?.1.parse()?];
    connection.read_exact(&mut body).await?;
    Ok(head.starts_with("HTTP/1.1 200"))
}
