//! Each limit at its edge, and one past it.

use serde_json::json;

use crate::models;
use crate::server::{Server, wait_until};
use crate::wire::OpenPost;

const MAX_BODY_BYTES: usize = 4 << 20;

fn server(flags: &[&str]) -> Server {
    Server::start(&models::small(), flags)
}

fn body_of(bytes: usize) -> String {
    let json = r#"{"query": "time"}"#;
    json.to_owned() + &" ".repeat(bytes - json.len())
}

#[test]
fn a_query_has_at_most_8_kib() {
    let server = server(&[]);
    let longest = "é".repeat(4096);
    server.classify(json!({ "query": longest })).answer();
    let response = server.classify(json!({ "query": longest + "a" }));
    response.assert_refused(413, "query_too_long", "8193 bytes, and the limit is 8192");
}

#[test]
fn a_query_has_at_most_512_tokens() {
    let server = server(&[]);
    server.classify(json!({ "query": "a ".repeat(512) })).answer();
    let response = server.classify(json!({ "query": "a ".repeat(513) }));
    response.assert_refused(413, "too_many_tokens", "513 tokens, and the limit is 512");
}

#[test]
fn a_query_past_a_limit_refuses_its_bulk_request_by_index() {
    let server = server(&["--max-query-bytes", "8", "--max-query-tokens", "2"]);
    let mut queries = vec!["12345678"; 5000];
    queries[4321] = "a b c";
    let response = server.classify(json!({ "queries": queries }));
    response.assert_refused(413, "too_many_tokens", "queries[4321]: the query has 3 tokens");
    let response = server.classify(json!({ "queries": ["a b", "123456789"] }));
    response.assert_refused(413, "query_too_long", "queries[1]: the query has 9 bytes");
}

#[test]
fn a_request_has_at_most_10_000_queries() {
    let server = server(&[]);
    let answer = server.classify(json!({ "queries": vec![""; 10_000] })).answer();
    assert_eq!(answer["results"].as_array().unwrap().len(), 10_000);
    for queries in [10_001, 1_000_000] {
        let response = server.classify(json!({ "queries": vec![""; queries] }));
        response.assert_refused(413, "too_many_queries", "more than 10000 queries");
    }
}

#[test]
fn a_body_has_at_most_4_mib() {
    let server = server(&[]);
    server.post(body_of(MAX_BODY_BYTES)).answer();
    let response = server.post(body_of(MAX_BODY_BYTES + 1));
    response.assert_refused(413, "body_too_large", "more than 4194304 bytes");
}

#[test]
fn a_declared_length_is_refused_before_any_of_the_body_is_sent() {
    let server = server(&[]);
    let mut post = OpenPost::begin(&server, &["Content-Length: 1000000000000"]);
    assert_eq!(post.receive().0, 413);
}

#[test]
fn a_chunked_body_is_refused_at_the_chunk_that_passes_the_limit() {
    let server = server(&["--max-body-bytes", "100"]);
    let body = body_of(100);
    for (last_chunk, status) in [("", 200), (" ", 413)] {
        let mut post = OpenPost::begin(&server, &["Transfer-Encoding: chunked"]);
        for chunk in [&body[..5], &body[5..], last_chunk] {
            post.send_chunk(chunk);
        }
        assert_eq!(post.receive().0, status);
    }
}

#[test]
fn a_reply_has_at_most_a_million_values() {
    let server = server(&["--max-queries", "200001"]);
    let request = |rows| json!({ "queries": vec![""; rows], "top_k": 0 });
    assert_eq!(server.classify(request(200_000)).status, 200);
    server.classify(request(200_001)).assert_refused(413, "too_many_values", "1000000 values");
}

#[test]
fn parents_labels_and_tokens_all_count_as_values() {
    // 3 intents, 2 parents, 5 labels and 2 tokens.
    let request = json!({ "query": "lakers score", "threshold": 0, "explain": true });
    let with_limit = |values| {
        let flags = ["--max-output-values", values];
        Server::start(&models::multi_label_with_taxonomy(), &flags).classify(request.clone())
    };
    assert_eq!(with_limit("12").answer()["labels"].as_array().unwrap().len(), 5);
    with_limit("11").assert_refused(413, "too_many_values", "more than 11 values");
}

#[test]
fn explaining_without_attention_takes_at_most_64_tokens() {
    let server = server(&[]);
    let explain =
        |tokens| server.classify(json!({ "query": "a ".repeat(tokens), "explain": true }));
    assert_eq!(explain(64).answer()["tokens"].as_array().unwrap().len(), 64);
    explain(65).assert_refused(413, "too_long_to_explain", "at most 64");
}

#[test]
fn large_bodies_share_one_budget_of_memory_and_give_it_back() {
    let server = server(&["--max-body-bytes=1000000", "--max-buffered-bytes=1000000"]);
    let (large, small) = (body_of(600_000), body_of(100));
    let stall = || {
        let mut post = OpenPost::begin(&server, &["Content-Length: 1000000"]);
        post.send(&body_of(900_000));
        post
    };
    // The two bodies race for the budget, and the one that loses is refused.
    let mut stalled = Vec::new();
    wait_until(|| {
        stalled.push(stall());
        server.post(&large).status == 503
    });
    server.post(&small).answer();
    drop(stalled);
    wait_until(|| server.post(&large).status == 200);
}
