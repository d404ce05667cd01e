//! The series of one version of a model. Every busy one is looked up once, when it loads.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use intent_classifier::{BatchObserver, Reason, Reply};
use intent_model::Features;
use prometheus::{Histogram, IntCounter, IntCounterVec, IntGauge, Registry, Result};

use super::{Counted, Scope};
use crate::service::Protocol;

/// Prometheus's own buckets begin at 5 ms, a thousand times a typical answer.
pub const DURATION_BUCKETS: [f64; 18] = [
    2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1, 0.5,
    2.0, 10.0,
];
const CONFIDENCE_BUCKETS: [f64; 12] =
    [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0];

/// One query in this many has its unknown words counted.
const WORD_SAMPLE: u64 = 32;

pub struct VersionMetrics {
    pub model: String,
    pub version: u64,
    requests: IntCounterVec,
    /// For each protocol, the count and the durations of requests that succeeded.
    answered: [(IntCounter, Histogram); Protocol::ALL.len()],
    queries: IntCounter,
    batch_size: Histogram,
    compute: Histogram,
    intents: IntCounterVec,
    unsure: IntCounter,
    out_of_scope: IntCounter,
    blank: IntCounter,
    confidence: Histogram,
    words: IntCounter,
    unknown_words: IntCounter,
    comparisons: [IntCounter; 4],
    loaded_versions: IntGauge,
    _scope: Scope,
}

/// Counts what a loaded version answers. Its series can outlive it, and serve it again.
pub struct AnswerMetrics {
    pub series: Arc<VersionMetrics>,
    intents: HashMap<String, IntCounter>,
    _loaded: Counted,
}

/// What came of a query that was copied to a shadow.
#[derive(Clone, Copy)]
pub enum Comparison {
    Agreed,
    Disagreed,
    Failed,
    Skipped,
}

/// `intentd_requests_total`, which also has series that belong to no version.
pub fn request_counters(scope: &mut Scope) -> Result<IntCounterVec> {
    let help = "Answers to classifications, and every error";
    scope.counters("intentd_requests_total", help, &["protocol", "status"])
}

impl VersionMetrics {
    pub fn new(
        registry: &Registry,
        model: &str,
        version: u64,
        loaded_versions: &IntGauge,
    ) -> Result<Self> {
        let mut scope =
            Scope::new(registry, &[("model", model), ("version", &version.to_string())]);
        let requests = request_counters(&mut scope)?;
        let durations = scope.histograms(
            "intentd_request_duration_seconds",
            "Time from a request's headers to its finished answer",
            &DURATION_BUCKETS,
            &["protocol"],
        )?;
        let abstentions =
            scope.counters("intentd_abstentions_total", "Queries given no intent", &["reason"])?;
        let comparisons = scope.counters(
            "intentd_shadow_queries_total",
            "Queries copied to this version as a shadow",
            &["outcome"],
        )?;
        Ok(Self {
            model: model.into(),
            version,
            answered: Protocol::ALL.map(Protocol::name).map(|name| {
                (requests.with_label_values(&[name, "200"]), durations.with_label_values(&[name]))
            }),
            requests,
            queries: scope.counter("intentd_queries_total", "Queries classified")?,
            batch_size: scope.histogram(
                "intentd_batch_size",
                "Queries given to the model at once",
                &prometheus::exponential_buckets(1.0, 2.0, 13)?,
            )?,
            compute: scope.histogram(
                "intentd_batch_compute_seconds",
                "Time that a worker spent running one batch",
                &DURATION_BUCKETS,
            )?,
            intents: scope.counters("intentd_intents_total", "Intents given", &["intent"])?,
            unsure: abstentions.with_label_values(&["unsure"]),
            out_of_scope: abstentions.with_label_values(&["out_of_scope"]),
            blank: abstentions.with_label_values(&["blank"]),
            confidence: scope.histogram(
                "intentd_confidence",
                "The top probability of each query",
                &CONFIDENCE_BUCKETS,
            )?,
            words: scope
                .counter("intentd_sampled_words_total", "Tokens in a sample of the queries")?,
            unknown_words: scope.counter(
                "intentd_sampled_unknown_words_total",
                "Sampled tokens that are outside the vocabulary",
            )?,
            comparisons: ["agreed", "disagreed", "failed", "skipped"]
                .map(|outcome| comparisons.with_label_values(&[outcome])),
            loaded_versions: loaded_versions.clone(),
            _scope: scope,
        })
    }

    pub fn record_success(&self, protocol: Protocol, took: Duration) {
        let (count, durations) = &self.answered[protocol as usize];
        count.inc();
        durations.observe(took.as_secs_f64());
    }

    pub fn record_batch(&self, queries: usize) {
        self.batch_size.observe(queries as f64);
    }

    pub(super) fn requests(&self) -> &IntCounterVec {
        &self.requests
    }
}

impl AnswerMetrics {
    pub fn new(series: Arc<VersionMetrics>, labels: &[String]) -> Self {
        let counter = |label: &String| (label.clone(), series.intents.with_label_values(&[label]));
        Self {
            intents: labels.iter().map(counter).collect(),
            _loaded: Counted::new(&series.loaded_versions),
            series,
        }
    }

    pub fn record_query(&self, query: &Features) {
        let series = &self.series;
        if series.queries.get().is_multiple_of(WORD_SAMPLE) {
            let unknown = query.words().filter(|word| word.known.is_none()).count();
            series.words.inc_by(query.words().count() as u64);
            series.unknown_words.inc_by(unknown as u64);
        }
        series.queries.inc();
    }

    pub fn record_reply(&self, reply: &Reply<'_>) {
        let counter = match reply.reason {
            Reason::Model | Reason::Rule => reply.intent.and_then(|name| self.intents.get(name)),
            Reason::Unsure => Some(&self.series.unsure),
            Reason::OutOfScope => Some(&self.series.out_of_scope),
            Reason::Blank => Some(&self.series.blank),
        };
        counter.inspect(|counter| counter.inc());
        if let Some(top) = reply.intents.first() {
            self.series.confidence.observe(top.probability.into());
        }
    }

    pub fn record_comparisons(&self, outcome: Comparison, queries: usize) {
        self.series.comparisons[outcome as usize].inc_by(queries as u64);
    }
}

impl BatchObserver for VersionMetrics {
    fn ran_batch(&self, queries: usize, compute: Duration) {
        self.record_batch(queries);
        self.compute.observe(compute.as_secs_f64());
    }
}
