//! One loaded version of a model.

use std::sync::Arc;

use intent_classifier::LoadedModel;

use crate::metrics::{AnswerMetrics, VersionMetrics};

pub struct ServedModel {
    pub name: String,
    pub version: u64,
    pub loaded: LoadedModel,
    pub metrics: AnswerMetrics,
}

impl ServedModel {
    pub fn new(loaded: LoadedModel, series: Arc<VersionMetrics>) -> Self {
        Self {
            name: series.model.clone(),
            version: series.version,
            metrics: AnswerMetrics::new(series.clone(), &loaded.manifest().labels.names),
            loaded: loaded.observed_by(series),
        }
    }

    pub fn labels(&self) -> &[String] {
        &self.loaded.manifest().labels.names
    }

    /// `None` if the model has no query vector.
    pub fn embedding_size(&self) -> Option<usize> {
        Some(self.loaded.classifier_for(1).query_width()).filter(|&width| width > 0)
    }
}
