use rustix::process::Signal;
use serde_json::json;

use crate::models;
use crate::server::Server;

#[test]
fn a_running_server_is_live_and_ready() {
    let server = Server::start(&models::small(), &[]);
    assert_eq!(server.get("/healthz").answer(), json!({ "live": true }));
    assert_eq!(server.get("/readyz").answer(), json!({ "ready": true }));
}

#[test]
fn metrics_count_requests_queries_and_batches() {
    let server = Server::start(&models::small(), &[]);
    server.get("/classify?q=time").answer();
    server.classify(json!({ "queries": ["a", "b", "c"] })).answer();
    server.post("{");

    let expected = [
        (r#"intentd_requests_total{status="200"}"#, 2.0),
        (r#"intentd_requests_total{status="400"}"#, 1.0),
        (r#"intentd_queries_total{model="demo"}"#, 4.0),
        (r#"intentd_batch_size_bucket{model="demo",le="2"}"#, 1.0),
        (r#"intentd_batch_size_bucket{model="demo",le="4"}"#, 2.0),
        ("intentd_request_duration_seconds_count", 2.0),
    ];
    for (series, value) in expected {
        assert_eq!(server.metric(series), value, "{series}");
    }
    assert!(server.get("/metrics").text.contains(r#"duration_seconds_bucket{le="0.000005"}"#));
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

#[test]
fn query_text_reaches_no_log_or_metric() {
    const MARKER: &str = "zxqmarker";
    let server = Server::start(&models::small(), &["--log-level", "trace"]);
    let bodies = [
        json!({ "query": MARKER, "key": MARKER, "explain": true }),
        json!({ "queries": vec![MARKER; 5000] }),
        json!({ "query": MARKER.repeat(1000) }),
        json!({ "query": MARKER, "model": MARKER }),
        json!({ "top_k": MARKER }),
        json!({ MARKER: 1 }),
    ];
    for body in bodies {
        server.classify(body);
    }
    server.post(format!(r#"{{"query": {MARKER}}}"#));
    for path in ["/", "/classify?", "/classify?q=", "/classify?q=%FF", "/healthz?q="] {
        server.get(&format!("{path}{MARKER}"));
    }

    let metrics = server.get("/metrics").text;
    server.signal(Signal::TERM);
    let (_, log) = server.wait();
    assert!(log.contains("TRACE") && log.contains("malformed_json"), "{log}");
    assert!(!log.contains(MARKER), "{log}");
    assert!(!metrics.contains(MARKER), "{metrics}");
}
