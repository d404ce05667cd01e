use std::collections::BTreeSet;

use serde_json::json;

use crate::models::{self, QUERIES};
use crate::server::Server;

#[test]
fn a_running_server_is_live_and_ready() {
    let server = Server::start(&models::small(), &[]);
    assert_eq!(server.get("/healthz").answer(), json!({ "live": true }));
    assert_eq!(server.get("/readyz").answer(), json!({ "ready": true }));
    assert_eq!(server.metric("intentd_ready"), 1.0);
}

#[test]
fn requests_are_counted_by_model_version_protocol_and_status() {
    let server = Server::start(&models::small(), &[]);
    server.get("/classify?q=time").answer();
    server.classify(json!({ "queries": ["a", "b", "c"] })).answer();
    server.get("/classify?q=time&threshold=2");
    server.post("{");
    server.get("/healthz");

    let expected = [
        (r#"intentd_requests_total{model="demo",version="1",protocol="http",status="200"}"#, 2.0),
        (r#"intentd_requests_total{model="demo",version="1",status="400"}"#, 1.0),
        (r#"intentd_requests_total{model="",version="",status="400"}"#, 1.0),
        ("intentd_requests_total", 4.0),
        (r#"intentd_queries_total{model="demo"}"#, 4.0),
        (r#"intentd_batch_size_bucket{model="demo",le="2"}"#, 1.0),
        (r#"intentd_batch_size_bucket{model="demo",le="4"}"#, 2.0),
        (r#"intentd_request_duration_seconds_count{model="demo",protocol="http"}"#, 2.0),
    ];
    for (series, value) in expected {
        assert_eq!(server.metric(series), value, "{series}");
    }
    assert!(server.get("/metrics").text.contains(r#"le="0.000005"}"#));
}

#[test]
fn intents_abstentions_and_confidence_add_up_to_the_replies() {
    let server = Server::start(&models::small(), &[]);
    let answer = server.classify(json!({ "queries": QUERIES })).answer();
    let rows = answer["results"].as_array().unwrap();
    for label in models::LABELS {
        let given = rows.iter().filter(|row| row["intent"] == label).count();
        let selector = format!(r#"intentd_intents_total{{intent="{label}"}}"#);
        assert_eq!(server.metric(&selector), given as f64);
    }
    let tops: f64 = rows.iter().map(|row| row["intents"][0]["probability"].as_f64().unwrap()).sum();
    assert!((server.metric("intentd_confidence_sum") - tops).abs() < 1e-5);

    server.classify(json!({ "queries": ["time", "score", ""], "threshold": 1 })).answer();
    assert_eq!(server.metric(r#"intentd_abstentions_total{reason="unsure"}"#), 2.0);
    assert_eq!(server.metric(r#"intentd_abstentions_total{reason="blank"}"#), 1.0);
    assert_eq!(server.metric("intentd_intents_total"), 5.0);
    assert_eq!(server.metric("intentd_confidence_count"), 7.0);
}

#[test]
fn the_share_of_unknown_words_is_sampled() {
    let server = Server::start(&models::small(), &[]);
    for rows in [1, 50, 45] {
        server.classify(json!({ "queries": vec!["time in unheardof lisbon"; rows] })).answer();
    }
    assert_eq!(server.metric("intentd_sampled_words_total"), 12.0);
    assert_eq!(server.metric("intentd_sampled_unknown_words_total"), 3.0);
}

#[test]
fn unknown_paths_and_models_add_no_series() {
    let server = Server::start(&models::small(), &[]);
    let series_after_asking_for = |name: u32| {
        server.get(&format!("/{name}"));
        server.get(&format!("/classify?q=a&model={name}"));
        server.get("/metrics").text.lines().count()
    };
    let series = series_after_asking_for(0);
    for name in 1..50 {
        assert_eq!(series_after_asking_for(name), series);
    }
    assert_eq!(server.metric(r#"intentd_requests_total{status="404"}"#), 100.0);
}

#[cfg(target_os = "linux")]
#[test]
fn the_runbook_lists_every_metric_with_its_type() {
    let row = |line: &'static str| {
        let (name, rest) = line.strip_prefix("| `intentd_")?.split_once("` | ")?;
        Some(format!("intentd_{name} {}", rest.split_once(' ')?.0))
    };
    let runbook = include_str!("../../../../docs/operations.md");
    let documented: BTreeSet<_> = runbook.lines().filter_map(row).collect();
    let text = Server::start(&models::small(), &[]).get("/metrics").text;
    let scraped = text.lines().filter_map(|line| line.strip_prefix("# TYPE "));
    assert_eq!(scraped.map(String::from).collect::<BTreeSet<_>>(), documented);
}
