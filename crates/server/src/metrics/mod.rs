//! What Prometheus scrapes. `docs/operations.md` lists the series.
//!
//! No label takes its value from a request, and old versions are forgotten, so they stay bounded.

mod capture;
mod counted;
mod queue;
mod rollout;
mod scope;
mod version;

use std::sync::{Arc, Mutex, PoisonError};

use prometheus::{IntCounterVec, IntGauge, Registry, Result, TextEncoder};

pub use self::capture::CaptureMetrics;
pub use self::counted::Counted;
pub use self::queue::QueueMetrics;
use self::rollout::RolloutMetrics;
use self::scope::Scope;
pub use self::version::{AnswerMetrics, Comparison, VersionMetrics};
use crate::service::Protocol;

/// How many of a model's unloaded versions keep their series, so a scrape sees their last counts.
const UNLOADED_VERSIONS_KEPT: usize = 4;

pub struct Metrics {
    registry: Registry,
    /// The least recently loaded first. Requests never take this lock.
    versions: Mutex<Vec<Arc<VersionMetrics>>>,
    /// Requests refused before a version was chosen.
    unrouted: IntCounterVec,
    dropped_connections: IntCounterVec,
    pub connections: IntGauge,
    pub queue: QueueMetrics,
    pub rollout: RolloutMetrics,
    pub capture: CaptureMetrics,
    loaded_versions: IntGauge,
    ready: IntGauge,
    _scopes: [Scope; 3],
}

/// Why the server closed a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    Limit,
    Slow,
    Idle,
}

impl Metrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new();
        #[cfg(target_os = "linux")]
        registry.register(Box::new(prometheus::process_collector::ProcessCollector::new(
            std::process::id().cast_signed(),
            "intentd",
        )))?;
        let mut build = Scope::new(&registry, &[("version", env!("CARGO_PKG_VERSION"))]);
        build.gauge("intentd_build_info", "Always 1")?.set(1);

        let mut no_version = Scope::new(&registry, &[("model", ""), ("version", "")]);
        let mut server = Scope::new(&registry, &[]);
        let dropped_connections = server.counters(
            "intentd_dropped_connections_total",
            "Connections that the server closed",
            &["reason"],
        )?;
        for reason in [Dropped::Limit, Dropped::Slow, Dropped::Idle] {
            dropped_connections.with_label_values(&[reason.name()]);
        }
        Ok(Self {
            versions: Mutex::default(),
            unrouted: version::request_counters(&mut no_version)?,
            dropped_connections,
            connections: server.gauge("intentd_connections", "Open connections")?,
            queue: QueueMetrics::new(&mut server)?,
            rollout: RolloutMetrics::new(&mut server)?,
            capture: CaptureMetrics::new(&mut server)?,
            loaded_versions: server.gauge("intentd_loaded_versions", "Versions in memory")?,
            ready: server.gauge("intentd_ready", "1 while the server is ready, otherwise 0")?,
            _scopes: [build, no_version, server],
            registry,
        })
    }

    /// A version that is loaded again counts on from where it stopped, if its series are kept.
    pub fn of_version(&self, model: &str, version: u64) -> Result<Arc<VersionMetrics>> {
        let mut versions = self.versions.lock().unwrap_or_else(PoisonError::into_inner);
        let series = match versions.iter().position(|v| v.model == model && v.version == version) {
            Some(index) => versions.remove(index),
            None => {
                VersionMetrics::new(&self.registry, model, version, &self.loaded_versions)?.into()
            }
        };
        let is_unloaded = |v: &Arc<VersionMetrics>| v.model == model && Arc::strong_count(v) == 1;
        let unloaded = versions.iter().filter(|v| is_unloaded(v)).count();
        let surplus = unloaded.saturating_sub(UNLOADED_VERSIONS_KEPT);
        versions.extract_if(.., |v| is_unloaded(v)).take(surplus).for_each(drop);
        versions.push(series.clone());
        Ok(series)
    }

    pub fn record_failure(&self, version: Option<&VersionMetrics>, via: Protocol, status: u16) {
        let requests = version.map_or(&self.unrouted, VersionMetrics::requests);
        requests.with_label_values(&[via.name(), &status.to_string()]).inc();
    }

    pub fn record_dropped(&self, reason: Dropped) {
        self.dropped_connections.with_label_values(&[reason.name()]).inc();
    }

    /// In Prometheus's text format.
    pub fn render(&self, is_ready: bool) -> Result<String> {
        self.ready.set(is_ready.into());
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}

impl Dropped {
    pub fn name(self) -> &'static str {
        match self {
            Self::Limit => "limit",
            Self::Slow => "slow",
            Self::Idle => "idle",
        }
    }
}
