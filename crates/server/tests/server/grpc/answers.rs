use intent_proto::v1::*;
use serde_json::{Value, json};

use super::client::{BULK, CLASSIFY, Client, EMBED, asking};
use crate::models::{self, QUERIES};
use crate::repository::Repository;
use crate::server::Server;

/// As a multi-label model with a taxonomy explains itself over HTTP.
fn as_json(answer: &Answer) -> Value {
    let scored = |scores: &[Scored]| {
        Value::from_iter(
            scores.iter().map(|s| json!({"label": s.label, "probability": short(s.probability)})),
        )
    };
    let token = |t: &Token| json!({"text": t.text, "start": t.start, "end": t.end, "weight": short(t.weight)});
    json!({
        "intent": answer.intent,
        "reason": answer.reason().as_str_name()["REASON_".len()..].to_lowercase(),
        "intents": scored(&answer.intents),
        "labels": answer.labels,
        "parent": answer.parent,
        "parents": scored(&answer.parents),
        "tokens": Value::from_iter(answer.tokens.iter().map(token)),
    })
}

/// The number that an `f32`'s shortest spelling reads as.
fn short(number: f32) -> f64 {
    number.to_string().parse().unwrap()
}

#[tokio::test]
async fn every_field_of_an_answer_is_what_http_gives() {
    let server = Server::start(&models::multi_label_with_taxonomy(), &[]);
    let client = Client::connect(&server).await;
    let queries = Vec::from_iter(QUERIES.iter().chain(&[""]).map(|&query| String::from(query)));
    for (top_k, threshold) in [(None, None), (Some(0), Some(0.0)), (Some(1), Some(1.0))] {
        let fields =
            json!({"queries": queries, "top_k": top_k, "threshold": threshold, "explain": true});
        let expected = server.classify(fields).answer();
        let options = Some(Options { top_k, threshold, explain: true });
        let request = ClassifyBulkRequest { queries: queries.clone(), routing: None, options };
        let bulk: ClassifyBulkResponse = client.call(BULK, request).await.unwrap();
        let results = Value::from_iter(bulk.results.iter().map(as_json));
        assert_eq!(
            json!({"model": bulk.model, "version": bulk.version, "results": results}),
            expected
        );

        for (query, row) in queries.iter().zip(bulk.results) {
            let request = ClassifyRequest { options, ..asking(query) };
            let alone: ClassifyResponse = client.call(CLASSIFY, request).await.unwrap();
            assert_eq!(
                alone,
                ClassifyResponse { model: "demo".into(), version: 1, result: Some(row) }
            );
        }
    }
    assert_eq!(server.metric(r#"intentd_requests_total{protocol="grpc",status="200"}"#), 21.0);
}

#[tokio::test]
async fn a_large_request_and_its_larger_reply_arrive_whole() {
    let server = Server::start(&models::small(), &[]);
    let client = Client::connect(&server).await;
    let queries = Vec::from_iter(QUERIES.iter().cycle().take(10_000).map(|&query| query.into()));
    let request = ClassifyBulkRequest { queries, ..Default::default() };
    let bulk: ClassifyBulkResponse = client.call(BULK, request).await.unwrap();
    assert_eq!(bulk.results.len(), 10_000);
    assert!(bulk.results.chunks(QUERIES.len()).all(|rows| rows == &bulk.results[..QUERIES.len()]));
}

#[tokio::test]
async fn embeddings_are_what_http_gives() {
    let server = Server::start(&models::small(), &[]);
    let queries = vec![QUERIES[0].into(), " ".into()];
    let request = EmbedRequest { queries, routing: None };
    let response: EmbedResponse =
        Client::connect(&server).await.call(EMBED, request).await.unwrap();
    let [vector, blank] = &response.embeddings[..] else { panic!("{response:?}") };
    let expected = &server.post_to("/embed", json!({ "query": QUERIES[0] })).answer()["embedding"];
    assert_eq!(&Value::from_iter(vector.values.iter().copied().map(short)), expected);
    assert!(blank.values.is_empty());
}

#[tokio::test]
async fn routing_and_the_list_of_models_are_those_of_http() {
    let repository = Repository::with(&[1, 2, 3]);
    repository.route("pin = 1\nshadow = 3\ncanary = { version = 2, percent = 50 }");
    let server = repository.serve();
    let client = Client::connect(&server).await;
    let version_for = async |routing| {
        let request = ClassifyRequest { routing: Some(routing), ..asking("time") };
        client.call::<_, ClassifyResponse>(CLASSIFY, request).await.unwrap().version
    };
    for key in (0..20).map(|key| key.to_string()) {
        let over_http = server.version_for(json!({ "key": key }));
        assert_eq!(version_for(Routing { key, ..Default::default() }).await, over_http);
    }
    assert_eq!(version_for(Routing { version: Some(3), ..Default::default() }).await, 3);

    repository.route("pin = ");
    server.wait_for_problem("routing.toml");
    let list = client.call("/intent.v1.IntentService/ListModels", ListModelsRequest {});
    let ListModelsResponse { models, problems, default_model } = list.await.unwrap();
    assert_eq!(default_model.as_deref(), Some("demo"));
    let [model] = &models[..] else { panic!("{models:?}") };
    assert_eq!((model.version, model.shadow, model.embedding_size), (1, Some(3), Some(16)));
    assert_eq!(model.canary, Some(Canary { version: 2, percent: 50.0 }));
    assert_eq!(model.labels, models::LABELS);
    assert_eq!(problems[0].kind, "routing");
}
