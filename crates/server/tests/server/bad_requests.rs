use serde_json::json;
use ureq::http::Request;

use crate::models;
use crate::server::Server;
use crate::wire::OpenPost;

fn server() -> Server {
    Server::start(&models::small(), &[])
}

#[test]
fn malformed_json_is_refused_with_its_place() {
    let server = server();
    let bodies = [
        (r#"{"query": "time""#, "line 1 column 16"),
        (r#"{"query": "time"} {}"#, "trailing characters"),
        (r#"{"queries": ["time",]}"#, "line 1 column 21"),
        (r#"["time"]"#, "must be a JSON object"),
        ("query=time", "must be a JSON object"),
        ("", "must be a JSON object"),
    ];
    for (body, cause) in bodies {
        server.post(body).assert_refused(400, "malformed_json", cause);
    }
}

#[test]
fn invalid_utf8_is_refused_and_never_repaired() {
    let server = server();
    server.post(&b"{\"query\": \"k\xf6ln\"}"[..]).assert_refused(400, "invalid_utf8", "index 12");
    server.get("/classify?q=k%F6ln").assert_refused(400, "invalid_utf8", "URL");
    server.get("/classify?q=%C3&key=%B6").assert_refused(400, "invalid_utf8", "URL");
}

#[test]
fn a_bad_field_in_a_body_is_named() {
    let server = server();
    let bodies = [
        (r#"{"query": "a", "topk": 1}"#, "unknown field `topk`"),
        (r#"{"query": "a", "query": "b"}"#, "duplicate field `query`"),
        (r#"{"query": "a", "q": "b"}"#, "duplicate field `query`"),
        (r#"{"query": 7}"#, "query: invalid type"),
        (r#"{"query": "\ud800"}"#, "query: "),
        (r#"{"query": "a", "top_k": -1}"#, "top_k: invalid value"),
        (r#"{"query": "a", "version": "1"}"#, "version: invalid type"),
        (r#"{"query": "a", "explain": 1}"#, "explain: invalid type"),
        (r#"{"query": "a", "threshold": 1.01}"#, "`threshold` must be from 0 to 1"),
        (r#"{"query": "a", "threshold": -0.01}"#, "`threshold` must be from 0 to 1"),
        (r#"{"queries": "a"}"#, "queries: expected a list"),
        (r#"{"queries": ["a", null]}"#, "queries[1]: expected a string"),
        (r#"{"query": "a", "queries": []}"#, "both `query` and `queries`"),
    ];
    for (body, cause) in bodies {
        server.post(body).assert_refused(400, "invalid_field", cause);
    }
}

#[test]
fn a_bad_field_in_a_url_is_named() {
    let server = server();
    let urls = [
        ("q=a&topk=1", "unknown field `topk`"),
        ("q=a&q=b", "duplicate field `query`"),
        ("q=a&top_k=few", "top_k: "),
        ("q=a&threshold=NaN", "`threshold` must be from 0 to 1"),
        ("queries=a", "body of a POST"),
    ];
    for (fields, cause) in urls {
        server.get(&format!("/classify?{fields}")).assert_refused(400, "invalid_field", cause);
    }
    let post = Request::post(server.url("/classify?top_k=1")).body(r#"{"query": "a"}"#).unwrap();
    server.send(post).assert_refused(400, "invalid_field", "not in the URL");
}

#[test]
fn a_request_needs_a_query() {
    let server = server();
    for response in [server.post("{}"), server.post(r#"{"query": null}"#), server.get("/classify")]
    {
        response.assert_refused(400, "missing_query", "`query`");
    }
}

#[test]
fn an_unknown_model_or_version_is_refused_with_what_is_served() {
    let server = server();
    let response = server.get("/classify?q=a&model=search");
    response.assert_refused(404, "unknown_model", "`search`; the server has `demo`");
    let response = server.get("/classify?q=a&version=2");
    response.assert_refused(404, "unknown_version", "no version 2; the server has version 1");
}

#[test]
fn unknown_paths_and_methods_get_json_errors() {
    let server = server();
    server.get("/predict").assert_refused(404, "not_found", "/classify");
    let response = server.send(Request::delete(server.url("/classify")).body(()).unwrap());
    response.assert_refused(405, "method_not_allowed", "method");
    assert_eq!(response.headers["allow"], "GET,HEAD,POST");
}

#[test]
fn a_malformed_chunk_is_refused() {
    let server = server();
    let mut post = OpenPost::begin(&server, &["Transfer-Encoding: chunked"]);
    post.send("not a length\r\n");
    let (status, body) = post.receive();
    assert_eq!((status, body.contains("broken_body")), (400, true), "{body}");
}

#[test]
fn an_error_quotes_little_of_a_huge_value() {
    let response = server().classify(json!({ "query": "a", "explain": "天".repeat(100_000) }));
    response.assert_refused(400, "invalid_field", "expected a boolean");
    assert!(response.text.len() < 500, "{}", response.text);
}
