//! A model, placed on the batcher's cores, on its device, or on both.

use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_channel::oneshot;
use intent_model::{AnyManifest, Executor, ExecutorError, Features, Output, Runnable, Wanted};

use super::device::{Pass, Resident};
use super::{BatchObserver, Batcher, QueueError, Shared};
use crate::{Classifier, LoadError, Options};

/// The most that a request may cost and still run on the thread that read it. Costs are upper
/// estimates, so other connections wait no longer than this, and nearly always far less.
pub const INLINE_BUDGET: Duration = Duration::from_micros(500);

/// A batch's tokens for each of its queries, unless an option says otherwise.
const TOKENS_A_QUERY: usize = 16;

/// Wherever it is dropped, a worker frees its memory.
pub struct LoadedModel {
    pub(super) observer: Arc<dyn BatchObserver>,
    /// One, or one for small requests and then one for those of `bulk_from` queries or more.
    hosts: Vec<Host>,
    bulk_from: usize,
    pub(crate) description: String,
    shared: Arc<Shared>,
}

#[derive(Clone)]
pub(super) struct Host {
    pub classifier: Arc<Classifier>,
    /// Unless the classifier runs on the cores.
    pub resident: Option<Arc<Resident>>,
}

impl Batcher {
    /// For a classifier that any number of threads can run at once.
    pub fn on_cores(&self, classifier: Classifier) -> LoadedModel {
        self.loaded(classifier, None)
    }

    /// From now on, only the device's worker runs the executor, beginning with the probes.
    pub fn on_device(
        &self,
        manifest: AnyManifest,
        Runnable { encoder, executor }: Runnable,
    ) -> Result<LoadedModel, LoadError> {
        let (options, size) = (&self.shared.options, executor.batch_size());
        let resident = Arc::new(Resident {
            observer: OnceLock::new(),
            executor,
            max_queries: options.max_batch_queries.map_or(size, NonZeroUsize::get),
            max_tokens: options.max_batch_tokens.map_or(size * TOKENS_A_QUERY, NonZeroUsize::get),
        });
        let executor = Box::new(Remote { resident: resident.clone(), shared: self.shared.clone() });
        let classifier = Classifier::from_parts(manifest, Runnable { encoder, executor })?;
        Ok(self.loaded(classifier, Some(resident)))
    }

    fn loaded(&self, classifier: Classifier, resident: Option<Arc<Resident>>) -> LoadedModel {
        LoadedModel {
            observer: Arc::new(()),
            description: classifier.describe_executor(),
            hosts: vec![Host { classifier: classifier.into(), resident }],
            bulk_from: usize::MAX,
            shared: self.shared.clone(),
        }
    }
}

impl LoadedModel {
    /// Sends requests of `queries` or more to `bulk`, which must be the same model.
    pub fn with_bulk(mut self, queries: usize, mut bulk: Self) -> Self {
        self.description += &format!(", and {} from {queries} queries a request", bulk.description);
        self.hosts.splice(1.., bulk.hosts.pop());
        self.bulk_from = queries;
        self
    }

    /// `observer` hears of its batches from now on. Call it once.
    pub fn observed_by(mut self, observer: Arc<dyn BatchObserver>) -> Self {
        for resident in self.hosts.iter().filter_map(|host| host.resident.as_ref()) {
            resident.observer.get_or_init(|| observer.clone());
        }
        self.observer = observer;
        self
    }

    pub fn manifest(&self) -> &AnyManifest {
        self.classifier_for(1).manifest()
    }

    /// What runs the model and why, for the log and for `/models`.
    pub fn describe(&self) -> &str {
        &self.description
    }

    /// For a caller that may block. Queries for the device still join its batches, but nothing
    /// bounds how many callers wait.
    #[inline]
    pub fn classifier_for(&self, queries: usize) -> &Classifier {
        &self.host_for(queries).classifier
    }

    /// The classifier to call on the spot, if that costs less than it is worth to queue.
    #[inline]
    pub fn inline(&self, queries: &[impl AsRef<str>], options: &Options) -> Option<&Classifier> {
        let Host { classifier, resident } = self.host_for(queries.len());
        let is_cheap = resident.is_none()
            && classifier.count_within(INLINE_BUDGET, queries, options) == queries.len();
        is_cheap.then_some(classifier)
    }

    #[inline]
    pub(super) fn host_for(&self, queries: usize) -> &Host {
        &self.hosts[usize::from(queries >= self.bulk_from).min(self.hosts.len() - 1)]
    }
}

impl Drop for LoadedModel {
    fn drop(&mut self) {
        let hosts = std::mem::take(&mut self.hosts);
        self.shared.tasks.push(Arc::default(), Box::new(move || drop(hosts)));
    }
}

/// Hands its queries to the device's worker, and blocks until they have run.
struct Remote {
    resident: Arc<Resident>,
    shared: Arc<Shared>,
}

impl Executor for Remote {
    fn run_for(
        &self,
        wanted: Wanted,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError> {
        let (sender, receiver) = oneshot::channel();
        let finish = Box::new(|outcomes| _ = sender.send(outcomes));
        let pass = Pass { model: self.resident.clone(), queries: queries.into(), wanted, finish };
        self.shared.passes.push(Arc::default(), pass);
        let stopped = |_| ExecutorError(QueueError::WorkerFailed.to_string());
        let outcomes = pollster::block_on(receiver).map_err(stopped)??;
        outcomes.iter().for_each(|outcome| each(outcome.output()));
        Ok(())
    }

    fn batch_size(&self) -> usize {
        self.resident.max_queries
    }

    fn estimated_nanos(&self, tokens: usize) -> u64 {
        self.resident.executor.estimated_nanos(tokens)
    }

    fn describe(&self) -> String {
        self.resident.executor.describe()
    }
}
