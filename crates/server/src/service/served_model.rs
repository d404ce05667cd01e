//! One loaded version of a model.

use std::borrow::Cow;
use std::sync::Arc;

use intent_classifier::{Classifier, ClassifyError, Options};
use intent_model::{Encoder, Features, Model};
use intent_text::Tokens;

use crate::metrics::{AnswerMetrics, VersionMetrics};

/// One query in this many is read a second time, to count its unknown words.
const WORD_SAMPLE: u64 = 32;

pub struct ServedModel {
    pub name: String,
    pub version: u64,
    pub classifier: Classifier,
    pub metrics: AnswerMetrics,
    encoder: Arc<Encoder>,
}

impl ServedModel {
    /// `classifier` must have been built from `model`.
    pub fn new(model: &Model, classifier: Classifier, series: Arc<VersionMetrics>) -> Self {
        Self {
            name: series.model.clone(),
            version: series.version,
            metrics: AnswerMetrics::new(series, &model.manifest().labels.names),
            encoder: model.encoder().clone(),
            classifier,
        }
    }

    pub(super) fn record_batch(&self, queries: &[Cow<'_, str>]) {
        let before = self.metrics.queries();
        self.metrics.record_batch(queries.len());
        let first = before.next_multiple_of(WORD_SAMPLE) - before;
        for query in queries.iter().skip(first as usize).step_by(WORD_SAMPLE as usize) {
            let (mut tokens, mut features) = (Tokens::default(), Features::default());
            self.encoder.pipeline().tokenize(query, &mut tokens);
            self.encoder.encode(&tokens, &mut features);
            self.metrics.record_words(&features);
        }
    }

    /// Tells a dead device from a failure that one request caused, such as a batch too large.
    pub(super) fn is_broken(&self) -> bool {
        matches!(self.classifier.classify("a", &Options::DEFAULT), Err(ClassifyError::Executor(_)))
    }
}
