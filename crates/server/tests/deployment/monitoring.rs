//! The dashboard, the alerts and the settings in `deploy/`, against what the server really has.

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use intent_registry::{Release, Repository};
use intent_testbed::{Prometheus, project_path, stdout_of, tool, wait_until};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::replica::{Replica, ask, publish};

/// A server with a live version, a canary and a shadow, so that it has every series.
fn busy_replica() -> (Replica, TempDir) {
    let root = TempDir::new().unwrap();
    let repository = Repository::open(&root).unwrap();
    publish(&repository, 1, Release::Live);
    publish(&repository, 2, Release::Canary("50".parse().unwrap()));
    publish(&repository, 3, Release::Shadow);
    let replica = Replica::start(root.path(), &[]);
    for _ in 0..100 {
        ask(replica.address).unwrap();
    }
    (replica, root)
}

fn read(path: &str) -> String {
    fs::read_to_string(project_path("deploy").join(path)).unwrap()
}

fn words_starting<'a>(prefix: &str, text: &'a str) -> Vec<&'a str> {
    let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
    let words = Vec::from_iter(words.filter(|word| word.starts_with(prefix) && *word != prefix));
    assert!(!words.is_empty(), "no {prefix} in {text}");
    words
}

#[test]
fn the_dashboard_and_the_alerts_name_only_metrics_that_exist() {
    let metrics = busy_replica().0.metrics();
    let samples = metrics.lines().filter(|line| !line.starts_with('#'));
    let exported = Vec::from_iter(samples.filter_map(|line| line.split(['{', ' ']).next()));
    for file in ["grafana/dashboard.json", "prometheus/alerts.yaml", "helm/intentd/values.yaml"] {
        for name in words_starting("intentd_", &read(file)) {
            assert!(exported.contains(&name), "{file} has {name}");
        }
    }
}

#[test]
fn the_images_and_the_chart_set_only_variables_that_the_server_reads() {
    let help = stdout_of(Command::new(env!("CARGO_BIN_EXE_intentd")).arg("--help"));
    let known = words_starting("INTENTD_", &help);
    let chart = ["helm/intentd/values.yaml", "helm/intentd/templates/deployment.yaml"];
    for file in ["Dockerfile", "Dockerfile.cuda", "compose.models.yaml"].into_iter().chain(chart) {
        for name in words_starting("INTENTD_", &read(file)) {
            assert!(known.contains(&name), "{file} has {name}");
        }
    }
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn promtool_finds_no_fault_in_the_metrics() {
    let mut metrics = tempfile::tempfile().unwrap();
    metrics.write_all(busy_replica().0.metrics().as_bytes()).unwrap();
    metrics.rewind().unwrap();
    stdout_of(tool("promtool").args(["check", "metrics"]).stdin(metrics));
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn every_query_of_the_dashboard_finds_series_with_the_labels_in_its_legend() {
    let (replica, _root) = busy_replica();
    let prometheus = Prometheus::scraping(replica.address);
    let dashboard: Value = serde_json::from_str(&read("grafana/dashboard.json")).unwrap();
    let panels = dashboard["panels"].as_array().unwrap().iter();
    let charts = panels.filter(|panel| panel["type"] != "row");
    for target in charts.flat_map(|chart| chart["targets"].as_array().unwrap()) {
        let query = (target["expr"].as_str().unwrap())
            .replace("$__rate_interval", "1m")
            .replace("$service", ".*")
            .replace("$model", "search");
        wait_until(&format!("{query} has data"), || !prometheus.query(&query).is_empty());
        let series = &prometheus.query(&query)[0];
        for field in target["legendFormat"].as_str().unwrap_or_default().split("{{").skip(1) {
            let (label, _) = field.split_once("}}").unwrap();
            assert!(series[label].is_string(), "{query} has no {label}");
        }
    }
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn an_alert_fires_on_a_failed_load_and_clears_once_the_file_has_gone() {
    let root = TempDir::new().unwrap();
    publish(&Repository::open(&root).unwrap(), 1, Release::Live);
    let replica = Replica::start(root.path(), &[]);
    let prometheus = Prometheus::scraping(replica.address);
    let firing =
        || prometheus.query(r#"count by (alertname, model) (ALERTS{alertstate="firing"})"#);
    wait_until("the server is scraped", || !prometheus.query("intentd_ready == 1").is_empty());
    assert!(firing().is_empty());

    let damaged = root.path().join("search/2.safetensors");
    fs::write(&damaged, "half a model").unwrap();
    wait_until("an alert fires", || !firing().is_empty());
    assert_eq!(firing(), [json!({"alertname": "IntentdModelLoadFailed", "model": "search"})]);
    assert_eq!(ask(replica.address), Ok(1));

    fs::remove_file(damaged).unwrap();
    wait_until("it clears", || firing().is_empty());
}
