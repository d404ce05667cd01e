//! Sends requests at a fixed rate, however slowly they are answered, which wrk cannot.
#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, ensure};
use clap::Parser;
use serde_json::{Value, json};
use ureq::Agent;

const PATIENCE: Duration = Duration::from_secs(30);

/// Prints, as JSON, the count and the latencies of the replies with each status.
#[derive(Parser)]
#[command(after_help = "Example: steady-load http://127.0.0.1:8080/healthz --rate 50 --seconds 2")]
struct Arguments {
    url: String,
    /// Posts each line of this file in turn. Without it, requests are GETs
    #[arg(long)]
    bodies: Option<PathBuf>,
    /// Requests a second
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
    #[arg(long)]
    seconds: u32,
    #[arg(long, default_value_t = 1)]
    connections: usize,
}

struct Schedule<'a> {
    arguments: &'a Arguments,
    bodies: Vec<&'a str>,
    start: Instant,
    next: AtomicU32,
}

fn main() -> Result<()> {
    let arguments = &Arguments::parse();
    let text = arguments.bodies.as_ref().map(fs::read_to_string).transpose()?;
    ensure!(text.as_deref() != Some(""), "--bodies is empty");
    let bodies = text.iter().flat_map(|text| text.lines()).collect();
    // Leaves time for the threads to start.
    let start = Instant::now() + Duration::from_millis(200);
    let schedule = Schedule { arguments, bodies, start, next: 0.into() };

    let mut by_status = BTreeMap::<u16, Vec<Duration>>::new();
    thread::scope(|scope| {
        let callers = (0..arguments.connections).map(|_| scope.spawn(|| schedule.keep()));
        for caller in Vec::from_iter(callers) {
            for (status, latency) in caller.join().expect("a caller panicked")? {
                by_status.entry(status).or_default().push(latency);
            }
        }
        anyhow::Ok(())
    })?;
    let seconds = start.elapsed().as_secs_f64();
    let summaries = by_status.into_iter().map(|(status, all)| (status, summarise(all, seconds)));
    println!("{}", json!(BTreeMap::from_iter(summaries)));
    Ok(())
}

impl Schedule<'_> {
    /// Takes the next request that is due, until none is left. One that found no connection free
    /// is timed from when it was due, so that a stall counts against all that it delayed.
    fn keep(&self) -> Result<Vec<(u16, Duration)>> {
        let Arguments { url, rate, seconds, .. } = self.arguments;
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        let client: Agent = config.timeout_recv_response(Some(PATIENCE)).build().into();
        let mut replies = Vec::new();
        loop {
            let index = self.next.fetch_add(1, Relaxed);
            if index / rate >= *seconds {
                return Ok(replies);
            }
            let mut due = self.start + Duration::from_secs(index.into()) / *rate;
            if let Some(early) = due.checked_duration_since(Instant::now()) {
                thread::sleep(early);
                due = Instant::now();
            }
            let mut response = match self.bodies.len() {
                0 => client.get(url).call(),
                count => client.post(url).send(self.bodies[index as usize % count]),
            }?;
            response.body_mut().read_to_vec()?;
            replies.push((response.status().as_u16(), due.elapsed()));
        }
    }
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
