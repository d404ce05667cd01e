//! Sends requests at a fixed rate, however slowly they are answered, which wrk cannot.
#![forbid(unsafe_code)]

mod sleeping;
mod spinning;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use axum::http::Uri;
use clap::Parser;
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(30);

/// Prints, as JSON, the count and the latencies of the replies with each status.
#[derive(Parser)]
#[command(after_help = "Example: steady-load http://127.0.0.1:8080/healthz --rate 50 --seconds 2")]
struct Arguments {
    url: Uri,
    /// Posts each line of this file in turn. Without it, requests are GETs
    #[arg(long)]
    bodies: Option<PathBuf>,
    /// Requests a second
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
    #[arg(long)]
    seconds: u32,
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    connections: u16,
    /// Never sleep. This keeps time to the microsecond, and needs a core to itself
    #[arg(long, requires = "bodies")]
    spin: bool,
}

struct Schedule<'a> {
    arguments: &'a Arguments,
    bodies: Vec<&'a str>,
    start: Instant,
}

struct Reply {
    status: u16,
    latency: Duration,
}

impl Schedule<'_> {
    /// `None` once the time is up.
    fn due(&self, request: u32) -> Option<Instant> {
        let Arguments { rate, seconds, .. } = *self.arguments;
        (request / rate < seconds).then(|| self.start + Duration::from_secs(request.into()) / rate)
    }
}

fn main() -> Result<()> {
    let arguments = &Arguments::parse();
    let text = arguments.bodies.as_ref().map(fs::read_to_string).transpose()?;
    ensure!(text.as_deref() != Some(""), "--bodies is empty");
    let bodies = text.iter().flat_map(|text| text.lines()).collect();
    // Leaves time to start threads, or to connect.
    let start = Instant::now() + Duration::from_millis(200);
    let keep = if arguments.spin { spinning::keep } else { sleeping::keep };
    let replies = keep(&Schedule { arguments, bodies, start })?;
    let seconds = start.elapsed().as_secs_f64();

    let mut by_status = BTreeMap::<u16, Vec<Duration>>::new();
    for Reply { status, latency } in replies {
        by_status.entry(status).or_default().push(latency);
    }
    let summaries = by_status.into_iter().map(|(status, all)| (status, summarise(all, seconds)));
    println!("{}", json!(BTreeMap::from_iter(summaries)));
    Ok(())
}

fn summarise(mut latencies: Vec<Duration>, seconds: f64) -> Value {
    latencies.sort();
    let milliseconds =
        |percent: usize| latencies[(latencies.len() - 1) * percent / 100].as_secs_f64() * 1e3;
    json!({
        "a_second": latencies.len() as f64 / seconds,
        "median_ms": milliseconds(50),
        "p99_ms": milliseconds(99),
        "worst_ms": milliseconds(100),
    })
}
