//! Pins, canaries and shadows, as `routing.toml` sets them.

use serde_json::{Value, json};

use crate::models::{self, QUERIES};
use crate::repository::{Repository, put};
use crate::server::{Server, wait_until};

fn routed(routing: &str) -> (Repository, Server) {
    let repository = Repository::with(&[1, 2, 3]);
    repository.route(routing);
    let server = repository.serve();
    (repository, server)
}

fn compared(outcome: &str) -> String {
    format!(r#"intentd_shadow_queries_total{{version="2",outcome="{outcome}"}}"#)
}

#[test]
fn a_pin_holds_through_newer_versions_a_broken_file_and_a_restart() {
    let (repository, server) = routed("pin = 2");
    assert_eq!((server.version(), server.metric("intentd_loaded_versions")), (2, 1.0));
    repository.route("pin = ");
    assert_eq!(server.wait_for_problem("routing.toml")["kind"], "routing");
    assert_eq!(server.version(), 2);

    repository.route("pin = 1");
    server.wait_for_version(1);
    assert_eq!(repository.serve().version(), 1);
}

#[test]
fn a_canary_takes_its_share_and_a_key_sticks_on_every_replica() {
    let (repository, server) = routed("pin = 1\ncanary = { version = 2, percent = 25 }");
    let by_key = |server: &Server| {
        Vec::from_iter((0..200).map(|key| server.version_for(json!({ "key": key.to_string() }))))
    };
    let versions = by_key(&server);
    assert_eq!(by_key(&repository.serve()), versions);
    let taken = versions.iter().filter(|&&version| version == 2).count();
    assert!((30..70).contains(&taken), "{taken}");
    assert_eq!(server.metric(r#"intentd_requests_total{version="2"}"#), taken as f64);
    assert_eq!(server.metric("intentd_canary_ratio"), 0.25);
    for version in [1, 2] {
        wait_until(|| server.version() == version);
        wait_until(|| server.version_for(json!({ "key": "" })) == version);
    }
}

#[test]
fn a_request_can_name_any_loaded_version_and_the_roles_are_shown() {
    let (repository, server) =
        routed("pin = 1\nshadow = 2\ncanary = { version = 3, percent = 100 }");
    for version in [1, 2, 3] {
        assert_eq!(server.version_for(json!({ "version": version })), version);
    }
    let demo = &server.get("/models").answer()["models"][0];
    let roles = json!([demo["version"], demo["pinned"], demo["shadow"], demo["canary"]]);
    assert_eq!(roles, json!([1, true, 2, { "version": 3, "percent": 100.0 }]));
    let in_role = |role| server.metric(&format!(r#"intentd_model_version{{role="{role}"}}"#));
    assert_eq!(["live", "shadow", "canary"].map(in_role), [1.0, 2.0, 3.0]);

    repository.route("pin = 1");
    server.wait_for_metric("intentd_loaded_versions", 1.0);
    assert_eq!(server.get("/metrics").text.matches("role=").count(), 1);
}

#[test]
fn a_shadow_answers_nobody_and_its_disagreements_are_counted() {
    let (_repository, server) = routed("pin = 1\nshadow = 2");
    let queries = [&QUERIES[..], &[""]].concat();
    let ask = |version: Value| server.classify(json!({ "queries": queries, "version": version }));
    let [live, shadow] = [1, 2].map(|version| ask(version.into()).answer()["results"].take());
    let differ = |&row: &usize| live[row]["intent"] != shadow[row]["intent"];
    let disagreements = (0..queries.len()).filter(differ).count() as f64;
    assert!(disagreements > 0.0);

    assert_eq!(ask(Value::Null).answer()["results"], live);
    server.wait_for_metric("intentd_shadow_queries_total", queries.len() as f64);
    assert_eq!(server.metric(&compared("disagreed")), disagreements);
    assert_eq!(server.metric(&compared("agreed")), queries.len() as f64 - disagreements);
    assert_eq!(server.metric(r#"intentd_queries_total{version="2"}"#), queries.len() as f64);
}

#[test]
fn a_shadow_that_fails_costs_no_request() {
    let repository = Repository::with(&[1]);
    put(&repository.file("demo", 2), models::with_head_weights(f32::MAX).to_bytes().unwrap());
    repository.route("shadow = 2");
    let server = repository.serve();
    assert_eq!(server.version(), 1);
    server.wait_for_metric(&compared("failed"), 1.0);
}

#[test]
fn a_shadow_that_falls_behind_is_skipped_and_never_waited_for() {
    let repository = Repository::with(&[1]);
    put(&repository.file("demo", 2), models::slow().to_bytes().unwrap());
    repository.route("shadow = 2");
    let server = repository.serve();
    let request = json!({ "queries": vec!["a ".repeat(20); 10_000], "top_k": 1 }).to_string();
    for _ in 0..8 {
        assert_eq!(server.post(&request).status, 200);
    }
    assert!(server.metric(&compared("skipped")) >= 10_000.0);
    assert!(server.metric("intentd_shadow_queries_total") < 80_000.0);
}

#[test]
fn the_default_model_is_listed_and_answers_for_an_empty_name() {
    let repository = Repository::with(&[1]);
    repository.add("usual", 7);
    let server = Server::spawn(repository.intentd().arg("--default-model=usual"));
    assert_eq!(server.get("/models").answer()["default_model"], "usual");
    assert_eq!(server.version_for(json!({ "model": "" })), 7);
    assert_eq!(server.get("/classify?q=a&model=").answer()["model"], "usual");
}
