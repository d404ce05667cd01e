//! Where a request's work is done: on the spot, or in slices on the workers.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::job::Job;
use super::{Call, Queries, ReplyWriter, Request, ServedModel, Service, ServiceError, before};

/// The most that a request may cost and still run on the thread that read it. Costs are upper
/// estimates, so other connections wait no longer than this, and nearly always far less.
const INLINE_BUDGET: Duration = Duration::from_micros(500);

/// How long a request keeps a worker before it goes to the back of the queue. Long enough that
/// the trip to the worker and back, tens of microseconds, hardly counts.
const SLICE: Duration = Duration::from_millis(2);

impl Service {
    /// Answers `request` with `model` alone. Its deadline counts from `started`.
    pub(super) async fn dispatch<W: ReplyWriter>(
        &self,
        started: Instant,
        model: &Arc<ServedModel>,
        request: Request<'_>,
    ) -> Result<W, ServiceError> {
        let mut job = Job::<W>::new(model, &request, &self.limits)?;
        let queries = request.queries.as_slice();
        let outcome = if job.count_within(INLINE_BUDGET, model, queries) == queries.len() {
            job.answer(model, queries).map(|()| job.into_writer())
        } else {
            // Boxed, so that a request answered on the spot does not carry room for this.
            let work = self.classify_in_slices(job, model, request.queries);
            Box::pin(self.in_time(started, request.timeout, work)).await
        };
        if let Err(ServiceError::Executor(_)) = outcome {
            self.check_health_of(model.clone()).await;
        }
        outcome
    }

    /// Runs an adapter's own long work, such as parsing a large body, on a worker.
    pub async fn on_worker<T: Send + 'static>(
        &self,
        call: &Call<'_>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        Box::pin(self.in_time(call.started, None, self.workers.admit()?.take_turn(work))).await
    }

    async fn in_time<T>(
        &self,
        started: Instant,
        asked: Option<Duration>,
        work: impl Future<Output = Result<T, ServiceError>>,
    ) -> Result<T, ServiceError> {
        let timeout = self.limits.request_timeout.min(asked.unwrap_or(Duration::MAX));
        let outcome = before(started + timeout, work).await;
        outcome.unwrap_or(Err(ServiceError::DeadlineExceeded { timeout }))
    }

    async fn check_health_of(&self, model: Arc<ServedModel>) {
        if tokio::task::spawn_blocking(move || model.is_broken()).await.unwrap_or(true) {
            self.health.mark_broken();
        }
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
