//! The Open Inference Protocol over REST. `tests/clients` has its real clients, over gRPC too.

use serde_json::{Value, json};

use crate::models::{self, LABELS, QUERIES};
use crate::repository::Repository;
use crate::server::Server;

pub const INFER: &str = "/v2/models/demo/infer";

pub fn text(shape: Value, data: Value) -> Value {
    json!({ "name": "text", "datatype": "BYTES", "shape": shape, "data": data })
}

fn names(tensors: &Value) -> Value {
    tensors.as_array().unwrap().iter().map(|tensor| tensor["name"].clone()).collect()
}

#[test]
fn the_outputs_are_what_classify_and_embed_give_in_the_order_of_the_metadata() {
    let server = Server::start(&models::small(), &[]);
    let metadata = server.get("/v2/models/demo").answer();
    let labels: Vec<String> =
        serde_json::from_str(metadata["properties"]["labels"].as_str().unwrap()).unwrap();
    assert_eq!(labels, LABELS);

    let request =
        json!({ "id": "7", "inputs": [text(json!([2]), json!(["", QUERIES[4]]))], "unknown": 1 });
    let response = server.post_to(INFER, request).answer();
    let classified = server.classify(json!({ "query": QUERIES[4], "top_k": 0 })).answer();
    let probability = |label: &String| {
        let intents = classified["intents"].as_array().unwrap();
        intents.iter().find(|scored| scored["label"] == *label).unwrap()["probability"].clone()
    };
    let embedding =
        server.post_to("/embed", json!({ "query": QUERIES[4] })).answer()["embedding"].take();
    let after_zeros = |name, row: Vec<Value>| {
        let (shape, data) = ([2, row.len()], [vec![json!(0.0); row.len()], row].concat());
        json!({ "name": name, "datatype": "FP32", "shape": shape, "data": data })
    };
    let outputs = json!([
        { "name": "label", "datatype": "BYTES", "shape": [2], "data": ["", classified["intent"]] },
        after_zeros("probabilities", labels.iter().map(probability).collect()),
        after_zeros("embedding", serde_json::from_value(embedding).unwrap()),
    ]);
    assert_eq!(
        response,
        json!({ "model_name": "demo", "model_version": "1", "id": "7", "outputs": outputs })
    );
    assert_eq!(names(&metadata["outputs"]), names(&outputs));
    assert_eq!(metadata["outputs"][2]["shape"], json!([-1, outputs[2]["shape"][1]]));
}

#[test]
fn a_column_is_read_as_a_list_whether_flat_or_nested() {
    let server = Server::start(&models::small(), &[]);
    let infer =
        |shape, data| server.post_to(INFER, json!({ "inputs": [text(shape, data)] })).answer();
    let expected = infer(json!([2]), json!(["time", "score"]));
    assert_eq!(infer(json!([2, 1]), json!(["time", "score"])), expected);
    assert_eq!(infer(json!([2, 1]), json!([["time"], ["score"]])), expected);
    assert_eq!(infer(json!([0]), json!([]))["outputs"][1]["shape"], json!([0, 5]));
}

#[test]
fn a_threshold_may_be_a_string() {
    let server = Server::start(&models::small(), &[]);
    let infer = |threshold: Value| {
        let (inputs, parameters) =
            ([text(json!([1]), json!(["time"]))], json!({ "threshold": threshold }));
        server.post_to(INFER, json!({ "inputs": inputs, "parameters": parameters }))
    };
    assert_eq!(infer(json!("1.0")).answer(), infer(json!(1)).answer());
    assert_ne!(infer(json!("1.0")).answer(), infer(json!("0")).answer());
    infer(json!("high")).assert_refused(400, "invalid_tensor", "`threshold` must be a number");
}

#[test]
fn a_blank_query_has_no_highest_classes() {
    let server = Server::start(&models::small(), &[]);
    let outputs = json!([{ "name": "probabilities", "parameters": { "classification": 2 } }]);
    let request = json!({ "inputs": [text(json!([2]), json!([" ", "time"]))], "outputs": outputs });
    let classes = server.post_to(INFER, request).answer()["outputs"][0]["data"].take();
    let are_empty = Vec::from_iter(classes.as_array().unwrap().iter().map(|class| class == ""));
    assert_eq!(are_empty, [true, true, false, false]);
}

#[test]
fn a_version_or_a_key_chooses_what_answers() {
    let repository = Repository::with(&[1, 2]);
    repository.route("pin = 1\ncanary = { version = 2, percent = 50 }");
    let server = repository.serve();
    let version_for = |path: &str, key: &str| {
        let request =
            json!({ "inputs": [text(json!([1]), json!(["a"]))], "parameters": { "key": key } });
        server.post_to(path, request).answer()["model_version"].take()
    };
    for key in (0..20).map(|key| key.to_string()) {
        assert_eq!(version_for(INFER, &key), server.version_for(json!({ "key": key })).to_string());
        assert_eq!(version_for("/v2/models/demo/versions/2/infer", &key), "2");
    }
    assert_eq!(server.get("/v2/models/demo/versions/2").answer()["versions"], json!(["1", "2"]));
    assert_eq!(
        server.get("/v2/models/demo/ready").answer(),
        json!({ "name": "demo", "ready": true })
    );
    server.get("/v2/models/demo/versions/3/ready").assert_refused(404, "unknown_version", "3");
    server.get("/v2/models/demo/versions/new").assert_refused(400, "invalid_tensor", "`new`");
    server.get("/v2/models/other").assert_refused(404, "unknown_model", "`other`");
    server.get("/v2/models/demo/config").assert_refused(404, "not_found", "/docs");
}

#[test]
fn a_mistake_is_named() {
    let server = Server::start(&models::small(), &[]);
    let input = text(json!([1]), json!(["a"]));
    let cases = [
        ("/inputs", json!([input, input]), "one input"),
        ("/inputs/0/name", json!("input-0"), "`input-0`"),
        ("/inputs/0/datatype", json!("FP32"), "not FP32"),
        ("/inputs/0/shape", json!([1, 2]), "[N, 1]"),
        ("/inputs/0/shape", json!([2]), "have 1"),
        ("/inputs/0/data", json!(["a", "b"]), "have more"),
        ("/inputs/0/data", json!([7]), "text[0]"),
        ("/inputs/0/data", json!([["a", "b"]]), "text[0]"),
        ("/inputs/0/data", json!("a"), "list of strings"),
        ("/outputs", json!([{ "name": "logits" }]), "`logits`"),
        ("/outputs", json!([{ "name": "label" }, { "name": "label" }]), "twice"),
    ];
    for (pointer, value, cause) in cases {
        let mut request = json!({ "inputs": [input], "outputs": [] });
        *request.pointer_mut(pointer).unwrap() = value;
        server.post_to(INFER, request).assert_refused(400, "invalid_tensor", cause);
    }
    let by_position = json!({ "inputs": [["text", "BYTES", [1], null, ["a"]]] });
    server.post_to(INFER, by_position).assert_refused(400, "invalid_field", "expected an object");
    let fractional = json!({ "inputs": [text(json!([0.5]), json!([]))] });
    server.post_to(INFER, fractional).assert_refused(400, "invalid_field", "inputs[0].shape[0]");
}

#[test]
fn a_model_with_no_vector_gives_its_other_outputs() {
    let server = Server::start(&models::bag(), &[]);
    let infer = |outputs| {
        server.post_to(
            INFER,
            json!({ "inputs": [text(json!([1]), json!(["a"]))], "outputs": outputs }),
        )
    };
    assert_eq!(names(&infer(Value::Null).answer()["outputs"]), json!(["label", "probabilities"]));
    infer(json!([{ "name": "embedding" }])).assert_refused(400, "no_embedding", "`demo`");
}
