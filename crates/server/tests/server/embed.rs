use serde_json::{Value, json};

use crate::models::{self, QUERIES};
use crate::repository::Repository;
use crate::server::{Server, intentd};

#[test]
fn a_vector_is_of_unit_length_and_the_same_alone_or_among_many() {
    let server = Server::start(&models::small(), &[]);
    let size = server.get("/models").answer()["models"][0]["embedding_size"].clone();
    // Enough to be parsed, run and encoded on the workers.
    let bulk = server.post_to("/embed", json!({ "queries": QUERIES.repeat(400) })).answer();
    let rows = bulk["results"].as_array().unwrap();
    assert_eq!(rows.len(), 2000);
    assert_ne!(rows[0], rows[1]);
    for (query, row) in QUERIES.iter().zip(&rows[1995..]) {
        let alone = server.post_to("/embed", json!({ "query": query })).answer();
        assert_eq!(alone, json!({ "model": "demo", "version": 1, "embedding": row["embedding"] }));
        let vector: Vec<f64> = serde_json::from_value(row["embedding"].clone()).unwrap();
        assert_eq!(vector.len(), size);
        assert!((vector.iter().map(|value| value * value).sum::<f64>() - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_blank_query_has_no_vector_and_keeps_its_row() {
    let server = Server::start(&models::small(), &[]);
    let rows = |queries: Value| {
        server.post_to("/embed", json!({ "queries": queries })).answer()["results"].take()
    };
    let [time, none] = [rows(json!(["time"]))[0].take(), json!({ "embedding": null })];
    assert_eq!(rows(json!([" ", "time", ""])), json!([none, time, none]));
    assert_eq!(rows(json!([])), json!([]));
}

#[test]
fn embedding_counts_as_traffic_and_not_as_intents_or_a_shadows_work() {
    let repository = Repository::with(&[1, 2]);
    repository.route("pin = 1\nshadow = 2");
    let server = repository.serve();
    let embed =
        |version| server.post_to("/embed", json!({ "query": "time", "version": version })).answer();
    assert_ne!(embed(None)["embedding"], embed(Some(2))["embedding"]);
    assert_eq!(server.metric(r#"intentd_requests_total{status="200"}"#), 2.0);
    assert_eq!(server.metric("intentd_confidence_count"), 0.0);
    // The shadow works in order, so it would have compared the embedding first.
    server.classify(json!({ "queries": QUERIES })).answer();
    server.wait_for_metric("intentd_shadow_queries_total", QUERIES.len() as f64);
}

#[test]
fn it_has_the_keys_and_limits_of_classify() {
    let server = Server::start(&models::small(), &["--max-output-values=32"]);
    let embed = |fields| server.post_to("/embed", fields);
    embed(json!({ "queries": ["a", "b"] })).answer();
    embed(json!({ "queries": ["a", "b", "c"] })).assert_refused(413, "too_many_values", "32");
    embed(json!({ "query": "a".repeat(9000) })).assert_refused(413, "query_too_long", "9000");
    embed(json!({ "query": "a", "top_k": 1 })).assert_refused(400, "invalid_field", "top_k");
    server.get("/embed").assert_refused(405, "method_not_allowed", "Allow");

    let locked = Server::start_with(&models::small(), intentd().env("INTENTD_API_KEY", "sesame"));
    for path in ["/embed", "/v2/models/demo/infer", "/v2/models/demo", "/v2"] {
        locked.post_to(path, json!({})).assert_refused(401, "unauthenticated", "key");
    }
    for path in ["/", "/docs", "/openapi.json", "/v2/health/live", "/v2/health/ready"] {
        assert_eq!(locked.get(path).status, 200, "{path}");
    }
}

#[test]
fn a_model_with_no_vector_says_so() {
    let server = Server::start(&models::bag(), &[]);
    server.post_to("/embed", json!({ "query": "time" })).assert_refused(
        400,
        "no_embedding",
        "`demo`",
    );
    assert_eq!(server.get("/models").answer()["models"][0]["embedding_size"], Value::Null);
}
