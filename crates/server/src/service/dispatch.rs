//! Where a request's work is done: on the spot, or by the batcher.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use intent_classifier::{Batcher, BatcherOptions, Observer, Shed};

use super::job::Job;
use super::{
    Call, Health, Limits, ReplyWriter, Request, ServedModel, Service, ServiceError, before,
};
use crate::metrics::QueueMetrics;

/// Passes on what the batcher tells.
struct Overseer {
    metrics: QueueMetrics,
    health: Arc<Health>,
}

pub fn start_batcher(
    limits: &Limits,
    threads: usize,
    metrics: QueueMetrics,
    health: Arc<Health>,
) -> io::Result<Batcher> {
    let options = BatcherOptions {
        threads,
        max_requests: limits.max_queued_requests,
        max_batch_queries: limits.max_batch_size,
        max_batch_tokens: limits.max_batch_tokens,
    };
    Batcher::start(options, Overseer { metrics, health })
}

impl Service {
    /// Answers `request` with `model` alone. Its deadline counts from `started`.
    pub(super) async fn dispatch<W: ReplyWriter>(
        &self,
        started: Instant,
        model: &Arc<ServedModel>,
        request: Request<'_>,
    ) -> Result<W, ServiceError> {
        let (mut job, options) = Job::<_, W>::new(&**model, &request, &self.limits)?;
        job.watch = self.capture.as_ref().and_then(|capture| capture.watch(&request));
        let queries = request.queries.as_slice();
        if let Some(classifier) = model.loaded.inline(queries, &options) {
            classifier.deliver(queries, &options, &mut job)?;
            model.metrics.series.record_batch(queries.len());
            // Other requests that have arrived are answered before this reply is sent. The model
            // then stays in cache between them, and a burst of replies wakes a client only once.
            tokio::task::yield_now().await;
            return Ok(job.into_writer());
        }
        let timeout = self.limits.request_timeout.min(request.timeout.unwrap_or(Duration::MAX));
        let (queries, deadline) = (request.queries.into_strings(), Some(started + timeout));
        let request = intent_classifier::Request { queries, options, deadline };
        let job = job.holding(model.clone());
        // Boxed, so that a request answered on the spot does not carry room for this.
        let work = in_time(started, timeout, self.batcher.classify(&model.loaded, request, job));
        Box::pin(work).await.map(Job::into_writer)
    }

    /// Runs an adapter's own long work, such as parsing a large body, on a worker.
    pub async fn on_worker<T: Send + 'static>(
        &self,
        call: &Call<'_>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        let work = async { Ok(self.batcher.run(work).await?) };
        Box::pin(in_time(call.started, self.limits.request_timeout, work)).await
    }

    /// Runs it on the spot, unless it `is_long`.
    pub async fn on_worker_if<T: Send + 'static>(
        &self,
        is_long: bool,
        call: &Call<'_>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ServiceError> {
        if is_long { self.on_worker(call, work).await } else { Ok(work()) }
    }
}

async fn in_time<T>(
    started: Instant,
    timeout: Duration,
    work: impl Future<Output = Result<T, ServiceError>>,
) -> Result<T, ServiceError> {
    match before(started + timeout, work).await {
        // The batcher may notice a moment before the timer does.
        None | Some(Err(ServiceError::DeadlineExceeded { .. })) => {
            Err(ServiceError::DeadlineExceeded { timeout })
        }
        Some(outcome) => outcome,
    }
}

impl Observer for Overseer {
    fn queue_depth_changed(&self, change: i64) {
        self.metrics.depth.add(change);
    }

    fn waited(&self, wait: Duration) {
        self.metrics.wait.observe(wait.as_secs_f64());
    }

    fn shed(&self, reason: Shed) {
        self.metrics.record_shed(reason);
    }

    fn broke_down(&self) {
        self.health.mark_broken();
    }
}
