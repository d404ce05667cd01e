//! `--capture`: keeps a sample of the queries that got no intent, for `intent discover`.
//!
//! A request only offers its queries to a sample in memory. One thread takes that sample every
//! second and writes it, so no request ever waits for the disk.

mod folder;
mod sample;
mod writer;

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use clap::{Args, value_parser};
use intent_classifier::Reason;

use self::folder::Folder;
use self::sample::Sampler;
use self::writer::Writer;
use crate::metrics::CaptureMetrics;
use crate::service::{Request, ServedModel};

/// How long the last lines may keep the process from exiting.
const LAST_WRITE: Duration = Duration::from_secs(1);

#[derive(Args, Debug)]
pub struct CaptureFlags {
    /// Saves a sample of the unsure and out-of-scope queries in this folder, for `intent discover`
    #[arg(long, env = "INTENTD_CAPTURE", value_name = "DIR")]
    capture: Option<PathBuf>,

    /// The most that the folder's capture files hold together. The oldest are deleted
    #[arg(long, env = "INTENTD_CAPTURE_MAX_BYTES", value_name = "N", default_value_t = 256 << 20)]
    #[arg(requires = "capture", value_parser = value_parser!(u64).range(4096..))]
    capture_max_bytes: u64,

    /// The queries saved each second, on average. Past that, one stands for several
    #[arg(long, env = "INTENTD_CAPTURE_RATE", value_name = "N", default_value_t = 100)]
    #[arg(requires = "capture", value_parser = value_parser!(u16).range(1..=10_000))]
    capture_rate: u16,
}

pub struct Capture {
    sampler: Arc<Sampler>,
    /// The writer drops what it is sent once it has written its last lines.
    stop: mpsc::Sender<mpsc::Sender<()>>,
}

/// A copy of one request's queries, since a worker takes the request's own.
pub struct Watch {
    sampler: Arc<Sampler>,
    text: String,
    ends: Vec<usize>,
}

impl CaptureFlags {
    pub fn start(&self, metrics: &CaptureMetrics) -> anyhow::Result<Option<Capture>> {
        let Some(path) = &self.capture else { return Ok(None) };
        let folder = Folder::open(path, self.capture_max_bytes).with_context(|| {
            format!("cannot write in the folder {} (choose another with --capture)", path.display())
        })?;
        let sampler = Arc::new(Sampler::new(self.capture_rate.into(), metrics.dropped.clone()));
        let writer = Writer::new(folder, sampler.clone(), metrics.clone());
        let (stop, stopped) = mpsc::channel();
        thread::Builder::new().name("capture".into()).spawn(move || writer.run(&stopped))?;
        tracing::info!("saving unsure queries in {}", path.display());
        Ok(Some(Capture { sampler, stop }))
    }
}

impl Capture {
    /// `None` for a request that asks for no decision.
    pub fn watch(&self, request: &Request<'_>) -> Option<Box<Watch>> {
        let queries = request.queries.as_slice();
        request.outputs.decision.then(|| {
            let ends = queries.iter().scan(0, |end, query| {
                *end += query.len();
                Some(*end)
            });
            Watch { sampler: self.sampler.clone(), text: queries.concat(), ends: ends.collect() }
                .into()
        })
    }

    /// Writes what is left, unless the disk is stuck.
    pub fn finish(&self) {
        let (done, finished) = mpsc::channel();
        _ = self.stop.send(done);
        _ = finished.recv_timeout(LAST_WRITE);
    }
}

impl Watch {
    /// Takes note of how the query at `index` was answered.
    pub fn note(&self, index: usize, model: &ServedModel, reason: Reason) {
        if matches!(reason, Reason::Unsure | Reason::OutOfScope) {
            let start = self.ends[..index].last().copied().unwrap_or(0);
            let query = &self.text[start..self.ends[index]];
            self.sampler.offer(query, &model.name, model.version, reason);
        }
    }
}
