//! Asks a shadow version what the live one was asked, and counts where they disagree.
//!
//! A request only leaves a copy of its queries. One thread answers the copies, and whatever it
//! cannot keep up with is skipped.

use std::hash::BuildHasher;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use foldhash::quality::FixedState;
use intent_classifier::{Options, Reply};
use intent_model::ExecutorError;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Limits, Queries, ReplyWriter, Request, ServedModel};
use crate::metrics::Comparison;

/// The memory for copies, and what each query takes of it besides its text.
const BACKLOG_BYTES: usize = 16 << 20;
const BYTES_PER_QUERY: usize = 256;

/// Older copies are skipped, so a slow shadow is soon freed once its trial ends.
const MAX_AGE: Duration = Duration::from_secs(10);

/// While the thread naps, copies gather and no request has to wake it.
const NAP: Duration = Duration::from_millis(20);

/// How many queries are answered between two looks at a copy's age.
const CHUNK: usize = 32;

pub struct Shadows {
    room: Arc<Semaphore>,
    backlog: mpsc::Sender<(Copied, Vec<Decision>)>,
}

/// What a shadow needs of one request.
pub struct Copied {
    shadow: Arc<ServedModel>,
    queries: Vec<String>,
    options: Options,
    made: Instant,
    _room: OwnedSemaphorePermit,
}

/// Writes replies as `W` does, and notes what each decided.
pub struct Noting<W> {
    writer: W,
    decisions: Vec<Decision>,
}

/// A hash of a reply's intent or, from a multi-label model, of its labels in any order. It goes by
/// their names, since two versions may number them differently.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Decision(u64);

impl Shadows {
    pub fn start() -> io::Result<Self> {
        let (backlog, copies) = mpsc::channel::<(Copied, Vec<Decision>)>();
        thread::Builder::new().name("shadow".into()).spawn(move || {
            yield_to_requests();
            while let Ok(first) = copies.recv() {
                thread::sleep(NAP);
                for (copied, live) in [first].into_iter().chain(copies.try_iter()) {
                    copied.compare_with(&live);
                }
            }
        })?;
        Ok(Self { room: Semaphore::new(BACKLOG_BYTES).into(), backlog })
    }

    /// Never waits: if there is no room, the queries are counted as skipped.
    pub fn copy(
        &self,
        shadow: Arc<ServedModel>,
        request: &Request<'_>,
        limits: &Limits,
    ) -> Option<Copied> {
        let queries = request.queries.as_slice();
        let text: usize = queries.iter().map(|query| query.len()).sum();
        let bytes = u32::try_from(text + BYTES_PER_QUERY * (queries.len() + 1)).unwrap_or(u32::MAX);
        let Ok(room) = self.room.clone().try_acquire_many_owned(bytes) else {
            shadow.metrics.record_comparisons(Comparison::Skipped, queries.len());
            return None;
        };
        let (threshold, limits) = (request.threshold, limits.of_a_query());
        Some(Copied {
            shadow,
            queries: queries.iter().map(|query| String::from(&**query)).collect(),
            options: Options { top_k: 1, threshold, limits, ..Options::DEFAULT },
            made: Instant::now(),
            _room: room,
        })
    }

    /// Queues the comparison, and returns the live version's replies.
    pub fn compare<W>(&self, copied: Copied, Noting { writer, decisions }: Noting<W>) -> W {
        _ = self.backlog.send((copied, decisions));
        writer
    }
}

impl Copied {
    fn compare_with(&self, live: &[Decision]) {
        let record = |outcome, count| self.shadow.metrics.record_comparisons(outcome, count);
        for (queries, live) in self.queries.chunks(CHUNK).zip(live.chunks(CHUNK)) {
            if self.made.elapsed() > MAX_AGE {
                record(Comparison::Skipped, queries.len());
                continue;
            }
            let (texts, mut live) = (queries.iter().map(String::as_str), live.iter().copied());
            let classifier = self.shadow.loaded.classifier_for(queries.len());
            _ = classifier.classify_each(texts, &self.options, |reply| {
                let outcome = match (reply, live.next()) {
                    (Err(_), _) => Comparison::Failed,
                    (Ok(reply), live) if live == Some(Decision::of(&reply)) => Comparison::Agreed,
                    (Ok(_), _) => Comparison::Disagreed,
                };
                record(outcome, 1);
                Ok::<_, ExecutorError>(())
            });
            // Those that a failed executor never reached.
            record(Comparison::Failed, live.len());
        }
    }
}

impl<W: ReplyWriter> ReplyWriter for Noting<W> {
    fn new(model: &ServedModel, queries: &Queries<'_>, values: usize) -> Self {
        let decisions = Vec::with_capacity(queries.as_slice().len());
        Self { writer: W::new(model, queries, values), decisions }
    }

    fn push(&mut self, model: &ServedModel, reply: &Reply<'_>) {
        self.decisions.push(Decision::of(reply));
        self.writer.push(model, reply);
    }

    fn push_probabilities(&mut self, probabilities: &[f32]) {
        self.writer.push_probabilities(probabilities);
    }

    fn push_query_vector(&mut self, vector: &[f32]) {
        self.writer.push_query_vector(vector);
    }
}

impl Decision {
    fn of(reply: &Reply<'_>) -> Self {
        let labels = reply.labels.as_deref().unwrap_or(reply.intent.as_slice());
        Self(labels.iter().fold(0, |all, label| all ^ FixedState::default().hash_one(label)))
    }
}

/// Only on Linux is a priority one thread's own.
fn yield_to_requests() {
    if cfg!(target_os = "linux") {
        _ = rustix::process::nice(10);
    }
}
