//! Runs the work that is too long for the thread that read a request.
//!
//! A worker for each core answers slices of requests on the CPU engine, and tokenises and replies
//! for large requests to the device. One more worker owns the device, for every model on it. No
//! worker has a timer: each takes whatever is waiting as soon as it is free.

mod device;
mod loaded;
mod observer;
mod place;
mod queue;
mod request;
mod workers;

use std::io;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::thread::{self, JoinHandle};

use self::device::Pass;
pub use self::loaded::LoadedModel;
pub use self::observer::{BatchObserver, Observer, Shed};
use self::place::Place;
use self::queue::Queue;
pub use self::request::Request;
use self::workers::Task;

#[derive(Clone, Copy, Debug)]
pub struct BatcherOptions {
    /// Workers on the CPU.
    pub threads: usize,
    /// The most requests that are running or waiting. One more is refused at once.
    pub max_requests: usize,
    /// The most queries in a batch on the device, if not its own choice. 1 turns batching off.
    pub max_batch_queries: Option<NonZeroUsize>,
    /// The same for tokens, padding included. A longer query runs alone.
    pub max_batch_tokens: Option<NonZeroUsize>,
}

/// Why a request was not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueueError {
    #[error("the server has too much work waiting; try again shortly")]
    Overloaded,
    #[error("the request's deadline passed while it waited")]
    Expired,
    #[error("a worker failed")]
    WorkerFailed,
}

/// Dropping it waits for the workers to finish what they have.
pub struct Batcher {
    shared: Arc<Shared>,
    cores: Vec<JoinHandle<()>>,
    device: Option<JoinHandle<()>>,
}

struct Shared {
    options: BatcherOptions,
    tasks: Queue<Task>,
    passes: Queue<Pass>,
    requests: AtomicUsize,
    observer: Box<dyn Observer>,
}

impl BatcherOptions {
    pub fn with_threads(threads: usize) -> Self {
        Self { threads, max_requests: 1024, max_batch_queries: None, max_batch_tokens: None }
    }
}

impl Batcher {
    pub fn start(options: BatcherOptions, observer: impl Observer + 'static) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            options,
            tasks: Queue::default(),
            passes: Queue::default(),
            requests: AtomicUsize::new(0),
            observer: Box::new(observer),
        });
        let mut batcher = Self { shared, cores: Vec::new(), device: None };
        batcher.device = Some(workers::spawn("device", &batcher.shared, device::serve)?);
        for _ in 0..options.threads.max(1) {
            batcher.cores.push(workers::spawn("core", &batcher.shared, workers::serve_tasks)?);
        }
        Ok(batcher)
    }

    pub fn threads(&self) -> usize {
        self.cores.len()
    }

    /// Runs a caller's own long work, such as parsing a large body, on a core's worker. If the
    /// future is dropped before its turn comes, `work` never runs.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, QueueError> {
        let place = Place::take(&self.shared, None)?;
        let result = place.on_a_core(work).await;
        place.leave();
        result
    }
}

impl Drop for Batcher {
    fn drop(&mut self) {
        // The cores first, since their tasks may wait for the device. A worker that has panicked
        // has said so already.
        let finish = |worker: JoinHandle<()>| {
            if worker.thread().id() != thread::current().id() {
                _ = worker.join();
            }
        };
        self.shared.tasks.close();
        self.cores.drain(..).for_each(finish);
        self.shared.passes.close();
        self.device.take().into_iter().for_each(finish);
    }
}
