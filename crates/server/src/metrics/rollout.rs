//! Which versions are in use, and what keeps others from loading.

use std::collections::BTreeSet;

use intent_registry::{ProblemKind, Snapshot};
use prometheus::{GaugeVec, IntCounterVec, IntGauge, IntGaugeVec, Result};

use super::Scope;

const LOADED: &str = "loaded";
const FAILED: &str = "failed";

pub struct RolloutMetrics {
    versions: IntGaugeVec,
    canary_ratio: GaugeVec,
    loads: IntCounterVec,
    problems: IntGaugeVec,
    repository_up: IntGauge,
}

impl RolloutMetrics {
    pub fn new(scope: &mut Scope) -> Result<Self> {
        let ratio = scope.options("intentd_canary_ratio", "The canary's share of traffic");
        Ok(Self {
            versions: scope.gauges(
                "intentd_model_version",
                "The version in each role",
                &["model", "role"],
            )?,
            canary_ratio: scope.add(GaugeVec::new(ratio, &["model"])?)?,
            loads: scope.counters(
                "intentd_model_loads_total",
                "Attempts to load a version",
                &["model", "outcome"],
            )?,
            problems: scope.gauges(
                "intentd_model_problems",
                "What is wrong with a model's files now",
                &["model"],
            )?,
            repository_up: scope
                .gauge("intentd_repository_up", "1 if the last look at --models succeeded")?,
        })
    }

    pub fn record_load(&self, model: &str, loaded: bool) {
        // Both series exist from the start, or `increase` would miss the first failure.
        self.loads.with_label_values(&[model, LOADED]).inc_by(loaded.into());
        self.loads.with_label_values(&[model, FAILED]).inc_by((!loaded).into());
    }

    /// Changes series one by one, since a scrape could come between a reset and a refill.
    pub fn show<T>(&self, old: &Snapshot<T>, new: &Snapshot<T>) {
        for (model, served) in &new.models {
            let canary = served.canary.as_ref();
            let roles = [
                ("live", Some(&served.live)),
                ("canary", canary.map(|(canary, _)| canary)),
                ("shadow", served.shadow.as_ref()),
            ];
            for (role, loaded) in roles {
                let labels = [model.as_str(), role];
                match loaded.map(|loaded| loaded.version.get().cast_signed()) {
                    Some(version) => self.versions.with_label_values(&labels).set(version),
                    None => _ = self.versions.remove_label_values(&labels),
                }
            }
            let percent = canary.map_or(0.0, |&(_, percent)| f64::from(percent));
            self.canary_ratio.with_label_values(&[model]).set(percent / 100.0);
        }

        let (outages, faults): (Vec<_>, Vec<_>) =
            new.problems.iter().partition(|problem| problem.kind == ProblemKind::Storage);
        self.repository_up.set(outages.is_empty().into());
        let models = models_in(new);
        for &model in &models {
            let count = faults.iter().filter(|fault| fault.model.as_deref() == Some(model)).count();
            self.problems.with_label_values(&[model]).set(count as i64);
        }
        for &gone in models_in(old).difference(&models) {
            _ = self.problems.remove_label_values(&[gone]);
            _ = self.loads.remove_label_values(&[gone, LOADED]);
            _ = self.loads.remove_label_values(&[gone, FAILED]);
        }
    }
}

/// Those that are served, and those that have only problems.
fn models_in<T>(snapshot: &Snapshot<T>) -> BTreeSet<&str> {
    let troubled = snapshot.problems.iter().filter_map(|problem| problem.model.as_deref());
    snapshot.models.keys().map(String::as_str).chain(troubled).collect()
}
