//! The thread that turns each second's sample into lines, and counts what became of them.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use super::folder::Folder;
use super::sample::Sampler;
use crate::metrics::CaptureMetrics;

const PERIOD: Duration = Duration::from_secs(1);

pub struct Writer {
    folder: Folder,
    sampler: Arc<Sampler>,
    metrics: CaptureMetrics,
    is_failing: bool,
}

/// Whole lines, which are written together or not at all.
#[derive(Default)]
struct Lines {
    bytes: Vec<u8>,
    count: u64,
    weight: u64,
}

impl Writer {
    pub fn new(folder: Folder, sampler: Arc<Sampler>, metrics: CaptureMetrics) -> Self {
        Self { folder, sampler, metrics, is_failing: false }
    }

    /// Returns once it has been told to stop, and has written what was left.
    pub fn run(mut self, stop: &Receiver<Sender<()>>) {
        loop {
            let told = stop.recv_timeout(PERIOD);
            self.write_sample();
            if !matches!(told, Err(RecvTimeoutError::Timeout)) {
                return;
            }
        }
    }

    fn write_sample(&mut self) {
        let mut lines = Lines::default();
        for record in self.sampler.take() {
            let mut line = serde_json::to_vec(&record).expect("a record is plain data");
            line.push(b'\n');
            if (lines.bytes.len() + line.len()) as u64 > self.folder.file_bytes() {
                self.write(std::mem::take(&mut lines));
            }
            lines.bytes.extend(line);
            lines.count += 1;
            lines.weight += record.weight;
        }
        self.write(lines);
    }

    fn write(&mut self, lines: Lines) {
        if lines.count == 0 {
            return;
        }
        let outcome = self.folder.append(&lines.bytes);
        match (&outcome, self.is_failing) {
            (Err(error), false) => tracing::warn!("cannot save unsure queries for now: {error}"),
            (Ok(()), true) => tracing::info!("saving unsure queries again"),
            _ => {}
        }
        self.is_failing = outcome.is_err();
        if self.is_failing {
            self.metrics.dropped.inc_by(lines.weight);
        } else {
            self.metrics.skipped.inc_by(lines.weight - lines.count);
            self.metrics.written.inc_by(lines.count);
        }
    }
}
