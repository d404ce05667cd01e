use std::time::Duration;

/// Hears what the batcher does, for metrics. It is called on requests' and workers' threads, so
/// it must be quick. `()` ignores everything.
pub trait Observer: Send + Sync {
    /// The number of requests that are running or waiting rose or fell by one.
    fn queue_depth_changed(&self, _change: i64) {}

    /// A slice of a request waited this long for a worker.
    fn waited(&self, _wait: Duration) {}

    /// A request, or the rest of it, was not run.
    fn shed(&self, _reason: Shed) {}

    /// A worker has died, or the device has failed beyond recovery. Only a restart helps.
    fn broke_down(&self) {}
}

/// The same, for one model.
pub trait BatchObserver: Send + Sync {
    /// One call of the device's executor, or one slice on a core.
    fn ran_batch(&self, _queries: usize, _compute: Duration) {}
}

impl Observer for () {}
impl BatchObserver for () {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shed {
    Overloaded,
    Expired,
    /// Its caller left.
    Abandoned,
}
