use std::thread;

use intent_classifier::{Classifier, FromModel, Options};
use serde_json::{Value, json};
use ureq::http::Request;

use crate::models::{self, LABELS, QUERIES};
use crate::server::{Server, intentd};

#[test]
fn the_bundled_model_knows_everyday_searches() {
    let server = Server::spawn(&mut intentd());
    let searches =
        [("time in lisbon", "time"), ("12 kg to lb", "calculation"), ("lakers score", "nba")];
    for (query, intent) in searches {
        let answer = server.classify(json!({ "query": query, "model": "search" })).answer();
        assert_eq!(answer["intent"], intent, "{query}: {answer}");
    }
}

#[test]
fn the_bundled_model_abstains_on_gibberish() {
    let server = Server::spawn(&mut intentd());
    for query in ["asdkjh qwpoeiru zxmcnv", "jjjjjjjj", "xq7 vvkz"] {
        let answer = server.classify(json!({ "query": query })).answer();
        assert_eq!(answer["intent"], Value::Null, "{query}: {answer}");
    }
}

#[test]
fn the_reply_is_the_classifiers_under_the_files_stem() {
    let model = models::small();
    let classifier = Classifier::new(&model).unwrap();
    let server = Server::start(&model, &[]);
    for query in QUERIES {
        let answer = classifier.classify(query, &Options::DEFAULT).unwrap();
        let expected = serde_json::to_string(&FromModel { model: "demo", version: 1, answer });
        assert_eq!(server.classify(json!({ "query": query })).text.trim(), expected.unwrap());
    }
}

#[test]
fn get_takes_the_same_fields_as_post() {
    let server = Server::start(&models::small(), &[]);
    let posted = server.classify(json!({
        "query": "köln 2+2", "top_k": 2, "model": "demo", "version": 1,
        "threshold": 1, "explain": true, "key": "user-7",
    }));
    let fields = "top_k=2&model=demo&version=1&threshold=1&explain=true&key=user-7";
    for name in ["q", "query"] {
        let got = server.get(&format!("/classify?{name}=k%C3%B6ln+2%2B2&{fields}"));
        assert_eq!(got.answer(), posted.answer());
    }
}

#[test]
fn the_content_type_and_a_byte_order_mark_make_no_difference() {
    let server = Server::start(&models::small(), &[]);
    let body = r#"{"query": "lakers score"}"#;
    let expected = server.post(body).answer();
    for kind in ["application/json", "application/x-www-form-urlencoded", "text/plain"] {
        let request = Request::post(server.url("/classify")).header("content-type", kind);
        assert_eq!(server.send(request.body(body).unwrap()).answer(), expected);
    }
    assert_eq!(server.post(format!("\u{feff} {body}\r\n")).answer(), expected);
}

#[test]
fn top_k_is_three_by_default_and_zero_lists_every_label() {
    let server = Server::start(&models::small(), &[]);
    for (top_k, listed) in [(None, 3), (Some(1), 1), (Some(0), 5), (Some(u64::MAX), 5)] {
        let answer = server.classify(json!({ "query": "time", "top_k": top_k })).answer();
        assert_eq!(answer["intents"].as_array().unwrap().len(), listed);
    }
}

#[test]
fn a_threshold_that_is_not_met_gives_no_intent() {
    let server = Server::start(&models::small(), &[]);
    let answer = server.classify(json!({ "query": "time", "threshold": 1 })).answer();
    assert_eq!((&answer["intent"], &answer["reason"]), (&Value::Null, &json!("unsure")));
}

#[test]
fn blank_text_gives_no_intent() {
    let server = Server::start(&models::small(), &[]);
    let blank =
        json!({ "model": "demo", "version": 1, "intent": null, "reason": "blank", "intents": [] });
    assert_eq!(server.classify(json!({ "query": " \t\n" })).answer(), blank);
    assert_eq!(server.get("/classify?q=").answer(), blank);
}

#[test]
fn explain_counts_offsets_in_characters() {
    let server = Server::start(&models::small(), &[]);
    let answer = server.classify(json!({ "query": "Köln time", "explain": true })).answer();
    let tokens = answer["tokens"].as_array().unwrap().iter();
    let spans: Value =
        tokens.map(|token| json!([token["text"], token["start"], token["end"]])).collect();
    assert_eq!(spans, json!([["Köln", 0, 4], ["time", 5, 9]]));
}

#[test]
fn bulk_rows_equal_solo_answers_inline_and_on_workers() {
    let queries = [&QUERIES[..], &[""]].concat();
    for threads in ["1", "2"] {
        let server = Server::start(&models::multi_label_with_taxonomy(), &["--threads", threads]);
        let solo = |query: &&str| {
            let mut answer = server.classify(json!({ "query": query, "top_k": 0 })).answer();
            answer
                .as_object_mut()
                .unwrap()
                .retain(|field, _| field != "model" && field != "version");
            answer
        };
        let answers: Vec<Value> = queries.iter().map(solo).collect();
        for rows in [0, 1, 6, 10_000] {
            let queries: Vec<_> = queries.iter().cycle().take(rows).collect();
            let results: Vec<_> = answers.iter().cycle().take(rows).collect();
            let bulk = server.classify(json!({ "queries": queries, "top_k": 0 })).answer();
            assert_eq!(bulk, json!({ "model": "demo", "version": 1, "results": results }));
        }
    }
}

#[test]
fn callers_at_once_get_their_solo_answers_and_a_bad_query_fails_alone() {
    let server = Server::start(&models::slow(), &["--threads=2", "--max-query-tokens=12"]);
    let requests = [
        json!({ "query": "a" }),
        json!({ "query": "time in lisbon right now please", "top_k": 0 }),
        json!({ "query": "lakers score of last night", "top_k": 1, "threshold": 1 }),
        json!({ "query": "100 usd to eur", "explain": true }),
        json!({ "queries": QUERIES, "top_k": 2 }),
        json!({ "query": "a ".repeat(13) }),
    ];
    let solo = requests.clone().map(|request| server.classify(request));
    assert_eq!(solo.each_ref().map(|reply| reply.status), [200, 200, 200, 200, 200, 413]);
    thread::scope(|scope| {
        for (request, solo) in requests.iter().zip(&solo) {
            scope.spawn(|| {
                for _ in 0..20 {
                    assert_eq!(server.classify(request.clone()).text, solo.text);
                }
            });
        }
    });
}

#[test]
fn extreme_logits_give_an_answer_or_an_error_and_never_a_crash() {
    let certain = Server::start(&models::with_head_weights(1e30), &[]);
    let answer = certain.get("/classify?q=time").answer();
    assert_eq!(answer["intents"][0]["probability"], 1.0);

    let overflowing = Server::start(&models::with_head_weights(f32::MAX), &[]);
    overflowing.get("/classify?q=time+in+lisbon").assert_refused(500, "not_finite", "not finite");
    assert_eq!(overflowing.get("/classify?q=").answer()["reason"], "blank");
    assert_eq!(overflowing.get("/healthz").answer(), json!({ "live": true }));
}

#[test]
fn the_model_list_describes_what_is_served() {
    let server = Server::start(&models::multi_label_with_taxonomy(), &[]);
    let mut list = server.get("/models").answer();
    assert!(list["models"][0]["backend"].take().as_str().unwrap().contains("engine"));
    let demo = json!({
        "name": "demo", "version": 1, "architecture": "", "backend": null, "labels": LABELS,
        "multi_label": true, "out_of_scope": null, "parents": ["facts", "sport"],
        "pinned": false, "canary": null, "shadow": null, "embedding_size": 16,
    });
    assert_eq!(list, json!({ "models": [demo], "default_model": "demo", "problems": [] }));
}
