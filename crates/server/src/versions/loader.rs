//! From the bytes of a model file to a version that is ready to answer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use intent_classifier::Classifier;
use intent_model::Model;
use intent_registry::Version;

use crate::backend::Backend;
use crate::metrics::Metrics;
use crate::service::ServedModel;

#[derive(Clone)]
pub struct Loader {
    pub backend: Backend,
    pub metrics: &'static Metrics,
}

impl Loader {
    /// Logs a success. A failure is logged once it is among the catalog's problems, since it may
    /// be retried for ever.
    pub fn load(&self, name: &str, version: Version, bytes: &[u8]) -> Result<ServedModel, String> {
        let (version, started) = (version.get(), Instant::now());
        let outcome = self.open(bytes).and_then(|(model, classifier)| {
            let series = self.metrics.of_version(name, version).map_err(|e| e.to_string())?;
            Ok(ServedModel::new(&model, classifier, series))
        });
        self.metrics.rollout.record_load(name, outcome.is_ok());
        outcome.inspect(|served| {
            let backend = served.classifier.describe_executor();
            let milliseconds = started.elapsed().as_millis() as u64;
            tracing::info!(model = name, version, backend, milliseconds, "loaded");
        })
    }

    /// Says why `bytes` would not load, if they would not.
    pub fn check(&self, bytes: &[u8]) -> Result<(), String> {
        self.open(bytes).map(drop)
    }

    /// Checks the checksum, the weights and the probes. A panic would end all reloading in
    /// silence, so it refuses the file like any other failure.
    fn open(&self, bytes: &[u8]) -> Result<(Model, Classifier), String> {
        let open = || -> anyhow::Result<_> {
            let model = Model::from_bytes(bytes)?;
            let classifier = self.backend.classifier(&model)?;
            Ok((model, classifier))
        };
        let outcome = catch_unwind(AssertUnwindSafe(open)).map_err(|_| "loading it panicked")?;
        outcome.map_err(|error| format!("{error:#}"))
    }
}
