//! Answers requests, whatever protocol brought them: the limits, the choice of a model, and
//! the choice between answering on the spot and queueing for a worker.

mod catalog;
mod error;
mod job;
mod limits;
mod request;
mod workers;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use catalog::{Catalog, ServedModel};
pub use error::ServiceError;
pub use limits::Limits;
pub use request::{Queries, ReplyWriter, Request};

use self::job::Job;
use self::workers::Workers;
use crate::metrics::Metrics;

/// The most that a request may cost and still run on the thread that read it. Costs are upper
/// estimates, so other connections wait no longer than this, and nearly always far less.
const INLINE_BUDGET: Duration = Duration::from_micros(500);

/// How long a request keeps a worker before it goes to the back of the queue. Long enough that
/// the trip to the worker and back, tens of microseconds, hardly counts.
const SLICE: Duration = Duration::from_millis(2);

pub struct Service {
    pub catalog: Catalog,
    pub limits: Limits,
    pub metrics: Metrics,
    workers: Workers,
}

impl Service {
    pub fn new(catalog: Catalog, limits: Limits, threads: usize, metrics: Metrics) -> Self {
        let queued = metrics.queued_requests.clone();
        let workers = Workers::new(threads, limits.max_queued_requests, queued);
        Self { catalog, limits, metrics, workers }
    }

    /// Answers every query or none. Dropping the future stops the work within a slice.
    pub async fn classify<W: ReplyWriter>(&self, request: Request<'_>) -> Result<W, ServiceError> {
        let model = self.catalog.find(request.model.as_deref(), request.version)?;
        let mut job = Job::<W>::new(model, &request, &self.limits)?;
        let queries = request.queries.as_slice();
        if job.count_within(INLINE_BUDGET, model, queries) < queries.len() {
            return self.classify_in_slices(job, model, request.queries).await;
        }
        job.answer(model, queries)?;
        Ok(job.into_writer())
    }

    /// Runs an adapter's own long work, such as parsing a large body, on a worker.
    pub async fn on_worker<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        self.workers.admit()?.take_turn(work).await
    }

    async fn classify_in_slices<W: ReplyWriter>(
        &self,
        mut job: Job<W>,
        model: &Arc<ServedModel>,
        queries: Queries<'_>,
    ) -> Result<W, ServiceError> {
        let place = self.workers.admit()?;
        let queries = Arc::new(queries.into_owned());
        while job.answered() < queries.as_slice().len() {
            let (model, queries) = (model.clone(), queries.clone());
            job = place.take_turn(move || answer_slice(job, &model, queries.as_slice())).await??;
        }
        Ok(job.into_writer())
    }
}

/// Goes by the clock, since estimates can be many times too high, and always makes progress.
fn answer_slice<W: ReplyWriter>(
    mut job: Job<W>,
    model: &ServedModel,
    queries: &[Cow<'_, str>],
) -> Result<Job<W>, ServiceError> {
    let started = Instant::now();
    loop {
        let rest = &queries[job.answered()..];
        let count =
            job.count_within(SLICE, model, rest).max(model.classifier.batch_size()).min(rest.len());
        job.answer(model, &rest[..count])?;
        if count == rest.len() || started.elapsed() >= SLICE {
            return Ok(job);
        }
    }
}
