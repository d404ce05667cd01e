//! From the bytes of a model file to a version that is ready to answer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use axum::body::Bytes;
use intent_classifier::{Backends, LoadedModel, Workload};
use intent_model::AnyModel;
use intent_registry::Version;

use crate::service::{ServedModel, Service};

#[derive(Clone)]
pub struct Loader {
    pub backends: Arc<Backends>,
    pub service: &'static Service,
}

impl Loader {
    /// Logs a success. A failure is logged once it is among the catalog's problems, since it may
    /// be retried for ever.
    pub fn load(&self, name: &str, version: Version, bytes: Bytes) -> Result<ServedModel, String> {
        let (version, started) = (version.get(), Instant::now());
        let outcome = self.open(bytes).and_then(|loaded| {
            let series =
                self.service.metrics.of_version(name, version).map_err(|e| e.to_string())?;
            Ok(ServedModel::new(loaded, series))
        });
        self.service.metrics.rollout.record_load(name, outcome.is_ok());
        outcome.inspect(|served| {
            let backend = served.loaded.describe();
            let milliseconds = started.elapsed().as_millis() as u64;
            tracing::info!(model = name, version, backend, milliseconds, "loaded");
        })
    }

    /// Says why `bytes` would not load, if they would not.
    pub fn check(&self, bytes: Vec<u8>) -> Result<(), String> {
        self.open(bytes.into()).map(drop)
    }

    /// Checks the checksum, the weights and the probes. A panic would end all reloading in
    /// silence, so it refuses the file like any other failure.
    fn open(&self, bytes: Bytes) -> Result<LoadedModel, String> {
        let open = || -> anyhow::Result<_> {
            let model = AnyModel::from_shared(&bytes)?;
            Ok(self.backends.load(&model, Workload::Serving, &self.service.batcher)?)
        };
        let outcome = catch_unwind(AssertUnwindSafe(open)).map_err(|_| "loading it panicked")?;
        outcome.map_err(|error| format!("{error:#}"))
    }
}
