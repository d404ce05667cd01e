//! The libtorch backend on its CPU device, which is the code that a GPU runs.

use std::thread;

use serde_json::{Value, json};

use crate::models::{self, QUERIES};
use crate::server::{Server, assert_fails, intentd, wait_until};
use crate::wire::OpenPost;

const CALLERS: usize = 12;
const BATCHES: &str = "intentd_batch_size_count";

fn on_libtorch(flags: &[&str]) -> Server {
    let libtorch = ["--backend=torch", "--device=cpu", "--threads=1", "--request-timeout=1h"];
    Server::start(&models::slow(), &[&libtorch, flags].concat())
}

/// Keeps the device at work for minutes, in batches of long queries.
fn occupy(server: &Server) -> OpenPost {
    let huge = json!({ "queries": vec!["a ".repeat(128); 10_000] });
    let caller = OpenPost::with_body(server, &huge.to_string());
    wait_until(|| server.metric(BATCHES) > 0.0);
    caller
}

fn own_request(caller: usize) -> Value {
    let query = QUERIES[caller % QUERIES.len()];
    json!({ "query": query, "top_k": caller % 4, "threshold": caller % 2, "explain": caller == 7 })
}

fn answers_at_once(server: &Server) -> Vec<Value> {
    thread::scope(|scope| {
        let ask = |caller| scope.spawn(move || server.classify(own_request(caller)).answer());
        Vec::from_iter((0..CALLERS).map(ask)).into_iter().map(|it| it.join().unwrap()).collect()
    })
}

#[track_caller]
fn assert_alike(actual: &Value, expected: &Value, tolerance: f64) {
    match (actual, expected) {
        (Value::Number(actual), Value::Number(expected)) => {
            let gap = (actual.as_f64().unwrap() - expected.as_f64().unwrap()).abs();
            assert!(gap <= tolerance, "{actual} is not {expected}");
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            actual.iter().zip(expected).for_each(|(a, b)| assert_alike(a, b, tolerance));
        }
        (Value::Object(actual), Value::Object(expected)) if actual.keys().eq(expected.keys()) => {
            actual.values().zip(expected.values()).for_each(|(a, b)| assert_alike(a, b, tolerance));
        }
        _ => assert_eq!(actual, expected),
    }
}

#[test]
fn libtorch_is_named_and_agrees_with_the_engine() {
    let (libtorch, engine) = (on_libtorch(&[]), Server::start(&models::slow(), &["--device=cpu"]));
    let backend = |server: &Server| server.get("/models").answer()["models"][0]["backend"].clone();
    assert_eq!(backend(&libtorch), "libtorch (cpu)");
    assert!(libtorch.log().contains("libtorch (cpu)"));
    assert!(backend(&engine).as_str().unwrap().starts_with("the CPU engine"));

    let request = json!({ "queries": QUERIES, "top_k": 1 });
    assert_alike(
        &libtorch.classify(request.clone()).answer(),
        &engine.classify(request).answer(),
        0.03,
    );
}

#[test]
fn concurrent_callers_share_batches_and_each_gets_its_solo_answer() {
    let server = on_libtorch(&[]);
    let solo =
        Vec::from_iter((0..CALLERS).map(|caller| server.classify(own_request(caller)).answer()));
    let over_one =
        || server.metric(BATCHES) - server.metric(r#"intentd_batch_size_bucket{le="1"}"#);
    // Only the explanation has had a batch so far, and it has another each round.
    assert_eq!(over_one(), 1.0);
    let mut rounds = 1.0;
    wait_until(|| {
        assert_alike(&answers_at_once(&server).into(), &solo.clone().into(), 1e-4);
        rounds += 1.0;
        over_one() > rounds
    });
    assert_eq!(server.metric("intentd_batch_compute_seconds_count"), server.metric(BATCHES));
    assert!(server.metric("intentd_queue_wait_seconds_count") >= server.metric(BATCHES));
}

#[test]
fn batching_can_be_turned_off() {
    let server = on_libtorch(&["--max-batch-size=1"]);
    answers_at_once(&server);
    server.classify(json!({ "queries": QUERIES })).answer();
    assert_eq!(server.metric("intentd_batch_size_sum"), server.metric(BATCHES));
}

#[test]
fn a_small_request_overtakes_a_huge_one_and_a_bad_one_fails_alone() {
    let server = on_libtorch(&[]);
    let _caller = occupy(&server);
    server.classify(json!({ "query": "a ".repeat(600) })).assert_refused(
        413,
        "too_many_tokens",
        "600",
    );
    server.classify(own_request(0)).answer();
    assert_eq!(server.metric("intentd_queued_requests"), 1.0);
}

#[test]
fn a_full_queue_is_a_503_until_its_caller_leaves() {
    let server = on_libtorch(&["--max-queued-requests=1"]);
    let caller = occupy(&server);
    let response = server.classify(own_request(0));
    response.assert_refused(503, "overloaded", "try again");
    assert_eq!(response.headers["retry-after"], "1");

    drop(caller);
    server.wait_for_metric("intentd_queued_requests", 0.0);
    // The device has finished with the huge request once it has answered another.
    server.classify(own_request(0)).answer();
    let batches = server.metric(BATCHES);
    server.classify(own_request(0)).answer();
    assert_eq!(server.metric(BATCHES), batches + 1.0);
}

#[test]
fn a_missing_gpu_is_an_error_and_no_fallback() {
    assert_fails(intentd().arg("--device=cuda:99"), &["--device cpu"]);
}

#[test]
fn libtorch_s_threads_spin_only_briefly() {
    let mut command = intentd();
    command.env_remove("GOMP_SPINCOUNT").env_remove("OMP_WAIT_POLICY");
    let server = Server::start_with(&models::small(), command.env("OMP_DISPLAY_ENV", "verbose"));
    assert!(server.log().contains("GOMP_SPINCOUNT = '3000'"), "{}", server.log());
}
