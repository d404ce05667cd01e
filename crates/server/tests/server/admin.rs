use std::fs;

use serde_json::{Value, json};
use ureq::http::Request;

use crate::models;
use crate::repository::{Repository, following, put};
use crate::server::{Response, Server, intentd};
use crate::wire::OpenPost;

const TOKEN: &str = "s3cret-token";
const BEARER: (&str, &str) = ("authorization", "Bearer s3cret-token");

/// It never polls, so only an action can change what it serves.
fn administered(repository: &Repository, flags: &[&str]) -> Server {
    let mut command = repository.intentd();
    Server::spawn(command.env("INTENTD_ADMIN_TOKEN", TOKEN).arg("--poll-interval=1h").args(flags))
}

fn act(server: &Server, model: &str, action: Value) -> Response {
    let request = Request::post(server.url(&format!("/admin/models/{model}")));
    server.send(request.header(BEARER.0, BEARER.1).body(action.to_string()).unwrap())
}

#[test]
fn it_is_off_until_a_token_is_set() {
    let repository = Repository::with(&[1, 2]);
    let server = Server::spawn(repository.intentd().env("INTENTD_API_KEY", TOKEN));
    let refusal = act(&server, "demo", json!({ "action": "rollback" }));
    refusal.assert_refused(404, "admin_off", "INTENTD_ADMIN_TOKEN");
    assert!(!repository.root().join("demo/routing.toml").exists());
}

#[test]
fn the_token_and_the_api_key_each_open_only_their_own_door() {
    let (repository, file) = (Repository::with(&[1]), tempfile::NamedTempFile::new().unwrap());
    fs::write(&file, format!("{TOKEN}\n")).unwrap();
    let mut command = repository.intentd();
    command.env("INTENTD_API_KEY", "s3cret-key").arg("--admin-token-file").arg(file.path());
    let server = Server::spawn(command.arg("--log-level=trace"));
    for wrong in ["", "Bearer", "Bearer s3cret-toke", "Bearer s3cret-key"] {
        for path in ["/admin", "/admin/models", "/admin/models/demo"] {
            assert_eq!(server.get_with(path, ("authorization", wrong)).status, 401);
        }
    }
    assert_eq!(server.get_with("/admin/models", BEARER).answer()["models"][0]["live"], 1);
    assert_eq!(server.get_with("/classify?q=a", BEARER).status, 401);
    assert!(!server.log().contains("s3cret"), "{}", server.log());
}

#[test]
fn each_action_holds_by_its_reply_and_other_replicas_follow() {
    let repository = Repository::with(&[1, 2, 3]);
    let (server, other) = (administered(&repository, &[]), repository.serve());
    let steps = [
        (json!({ "action": "rollback" }), json!([2, null, null])),
        (json!({ "action": "pin", "version": 1 }), json!([1, null, null])),
        (json!({ "action": "shadow", "version": 3 }), json!([1, null, 3])),
        (json!({ "action": "canary", "version": 2, "percent": 5 }), json!([1, 2, 3])),
        (json!({ "action": "stop_canary" }), json!([1, null, 3])),
        (json!({ "action": "stop_shadow" }), json!([1, null, null])),
        (json!({ "action": "unpin" }), json!([3, null, null])),
        (json!({ "action": "pin", "version": 1 }), json!([1, null, null])),
        (json!({ "action": "canary", "version": 2, "percent": 50 }), json!([1, 2, null])),
        (json!({ "action": "promote" }), json!([2, null, null])),
    ];
    for (action, roles) in steps {
        let change = act(&server, "demo", action).answer();
        assert_eq!(change["after"], server.get_with("/admin/models/demo", BEARER).answer());
        let demo = &server.get("/models").answer()["models"][0];
        assert_eq!(json!([demo["version"], demo["canary"]["version"], demo["shadow"]]), roles);
    }
    other.wait_for_version(2);
    assert_eq!(server.log().matches("changed the routing").count(), 10);
}

#[test]
fn an_action_that_cannot_be_taken_says_why_and_changes_nothing() {
    let repository = Repository::with(&[1]);
    put(&repository.file("demo", 2), "not a model");
    let server = administered(&repository, &[]);
    let refusals = [
        (json!({ "action": "pin", "version": 2 }), 409, "refused_version", "does not load"),
        (json!({ "action": "pin", "version": 3 }), 404, "unknown_version", "no version 3"),
        (json!({ "action": "rollback" }), 409, "inapplicable", "no version before 1"),
        (json!({ "action": "pin" }), 400, "invalid_field", "version"),
        (json!({ "action": "canary", "version": 1, "percent": 101 }), 400, "invalid_field", "100"),
        (json!({ "action": "delete" }), 400, "invalid_field", "rollback"),
        (json!(["unpin"]), 400, "malformed_json", "object"),
    ];
    for (action, status, code, cause) in refusals {
        act(&server, "demo", action).assert_refused(status, code, cause);
    }
    act(&server, "dem", json!({ "action": "unpin" })).assert_refused(404, "unknown_model", "dem");
    server.get_with("/admin/models/dem", BEARER).assert_refused(404, "unknown_model", "dem");
    server.get_with("/admin/modelsdemo", BEARER).assert_refused(404, "not_found", "/docs");
    assert!(!repository.root().join("demo/routing.toml").exists());
    assert!(!repository.root().join("dem").exists());
}

#[test]
fn no_name_leads_out_of_the_repository() {
    let outside = Repository::with(&[1]);
    put(&outside.root().join("inner/kept/1.safetensors"), models::small().to_bytes().unwrap());
    let mut command = following(&outside.root().join("inner"));
    let server = Server::spawn(command.env("INTENTD_ADMIN_TOKEN", TOKEN));
    let absolute = outside.root().join("demo").display().to_string();
    for name in ["../demo", "..%2Fdemo", "%2e%2e", "..", "kept/../../demo", "", &absolute] {
        let refusal = act(&server, name, json!({ "action": "pin", "version": 1 }));
        refusal.assert_refused(400, "invalid_name", "letters, digits");
    }
    assert!(!outside.root().join("demo/routing.toml").exists());
}

#[test]
fn a_single_file_has_no_routing_to_change() {
    let server = Server::start_with(&models::small(), intentd().env("INTENTD_ADMIN_TOKEN", TOKEN));
    server.get_with("/admin/models", BEARER).assert_refused(409, "no_repository", "--models DIR");
}

#[test]
fn a_rollback_works_past_the_cap_on_connections() {
    let repository = Repository::with(&[1, 2]);
    let server = administered(&repository, &["--max-connections=1"]);
    let _seated = OpenPost::connect(&server);
    assert_eq!(server.get("/models").status, 503);
    assert_eq!(act(&server, "demo", json!({ "action": "rollback" })).answer()["after"]["live"], 1);
}

#[test]
fn one_broken_routing_hides_no_other_model() {
    let repository = Repository::with(&[1]);
    repository.add("other", 7);
    let server = administered(&repository, &[]);
    repository.route("pin = one");
    let list = server.get_with("/admin/models", BEARER).answer();
    let (status, problem) = (&list["models"][0], &list["problems"][0]);
    assert_eq!(json!([status["model"], status["live"]]), json!(["other", 7]));
    assert_eq!(json!([problem["model"], problem["kind"]]), json!(["demo", "routing"]));
}
