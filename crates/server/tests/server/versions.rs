//! New versions, and all that can be wrong with their files.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::time::SystemTime;

use intent_model::{Manifest, Model, Probe};
use serde_json::json;

use crate::models;
use crate::repository::{Repository, following, put};
use crate::server::{Server, assert_fails, intentd, wait_until};

const LIVE: &str = r#"intentd_model_version{model="demo",role="live"}"#;
const FAILED_LOADS: &str = r#"intentd_model_loads_total{model="demo",outcome="failed"}"#;
const GOOD_LOADS: &str = r#"intentd_model_loads_total{model="demo",outcome="loaded"}"#;
const PROBLEMS: &str = r#"intentd_model_problems{model="demo"}"#;

fn bytes(version: u64) -> Vec<u8> {
    models::seeded(version).to_bytes().unwrap()
}

fn with_wrong_probe() -> Vec<u8> {
    let model = models::small();
    let probes = vec![Probe { query: "time".into(), probabilities: vec![1.0; 5] }];
    let manifest = Manifest { probes, ..Manifest::clone(model.manifest()) };
    let vocabulary = model.encoder().vocabulary().clone();
    Model::new(manifest, vocabulary, model.weights().clone()).unwrap().to_bytes().unwrap()
}

#[test]
fn the_highest_version_goes_live_and_the_old_one_is_freed() {
    let repository = Repository::with(&[2, 9]);
    let server = Server::spawn(repository.intentd().env_remove("INTENTD_POLL_INTERVAL"));
    assert_eq!((server.version(), server.metric(GOOD_LOADS)), (9, 1.0));

    repository.add("demo", 10);
    server.wait_for_version(10);
    assert_eq!(server.metric(LIVE), 10.0);
    assert!(server.log().contains("live=10"), "{}", server.log());
    server.wait_for_metric("intentd_loaded_versions", 1.0);
    server.get("/classify?q=a&version=9").assert_refused(404, "unknown_version", "has version 10");
}

#[test]
fn a_bad_file_displaces_nothing_and_its_reason_is_told_three_ways() {
    let repository = Repository::with(&[1]);
    let server = repository.serve();
    let mut altered = bytes(2);
    *altered.last_mut().unwrap() ^= 1;
    let files = [(2, altered, "checksum"), (3, with_wrong_probe(), "probe"), (4, vec![], "trunc")];
    for (version, file, cause) in files {
        put(&repository.file("demo", version), file);
        let problem = server.wait_for_problem(&format!("{version}.safetensors"));
        assert!(problem["reason"].as_str().unwrap().contains(cause), "{problem}");
        assert_eq!((&problem["kind"], &problem["version"]), (&json!("refused"), &json!(version)));
        assert!(server.log().contains(cause), "{}", server.log());
        assert_eq!(server.metric(PROBLEMS), (version - 1) as f64);
        assert_eq!((server.version(), server.get("/readyz").status), (1, 200));
    }

    repository.add("demo", 5);
    server.wait_for_version(5);
    assert_eq!((server.problems().len(), server.metric(PROBLEMS)), (0, 0.0));
}

#[test]
fn a_half_copied_file_is_refused_and_loaded_once_whole() {
    let repository = Repository::with(&[1]);
    let server = repository.serve();
    let whole = bytes(2);
    fs::write(repository.file("demo", 2), &whole[..whole.len() / 2]).unwrap();
    server.wait_for_problem("truncated");
    assert_eq!(server.version(), 1);
    fs::write(repository.file("demo", 2), whole).unwrap();
    server.wait_for_version(2);
}

#[test]
fn a_failed_load_is_retried_and_counted_but_logged_once() {
    let repository = Repository::with(&[1]);
    let server = repository.serve();
    assert!(server.get("/metrics").text.contains(&format!("{FAILED_LOADS} 0")));
    put(&repository.file("demo", 2), "not a model");
    wait_until(|| server.metric(FAILED_LOADS) >= 2.0);
    assert_eq!(server.log().matches("2.safetensors").count(), 1, "{}", server.log());
}

#[test]
fn storage_that_vanishes_unloads_nothing() {
    let repository = Repository::with(&[1]);
    let (server, elsewhere) = (repository.serve(), tempfile::tempdir().unwrap());
    fs::rename(repository.root(), elsewhere.path().join("away")).unwrap();
    assert_eq!(server.wait_for_problem("cannot list")["kind"], "storage");
    assert_eq!(server.metric("intentd_repository_up"), 0.0);
    assert_eq!((server.version(), server.get("/readyz").status), (1, 200));

    fs::rename(elsewhere.path().join("away"), repository.root()).unwrap();
    repository.add("demo", 2);
    server.wait_for_version(2);
    assert_eq!(server.metric("intentd_repository_up"), 1.0);
}

#[test]
fn a_single_file_counts_up_as_it_changes_and_outlives_damage() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("demo.safetensors");
    put(&path, bytes(1));
    let server = Server::spawn(&mut following(&path));
    let first = server.get("/classify?q=a").answer();

    put(&path, "damage");
    server.wait_for_problem("refusing the model");
    fs::remove_file(&path).unwrap();
    server.wait_for_problem("no such file");
    assert_eq!(server.get("/classify?q=a").answer(), first);

    put(&path, bytes(7));
    server.wait_for_version(2);
    assert_ne!(server.get("/classify?q=a").answer()["intents"], first["intents"]);
}

#[test]
fn a_kubernetes_link_swap_reloads_once_even_with_equal_times() {
    let volume = tempfile::tempdir().unwrap();
    let at = |name: &str| volume.path().join(name);
    for (side, version) in [("..old", 1), ("..new", 2)] {
        let path = at(side).join("demo.safetensors");
        put(&path, bytes(version));
        File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    symlink("..old", at("..data")).unwrap();
    symlink("..data/demo.safetensors", at("demo.safetensors")).unwrap();
    let server = Server::spawn(&mut following(&at("demo.safetensors")));

    symlink("..new", at("..data_tmp")).unwrap();
    fs::rename(at("..data_tmp"), at("..data")).unwrap();
    server.wait_for_version(2);
    // The old version is freed by a later poll, which would also have reloaded.
    server.wait_for_metric("intentd_loaded_versions", 1.0);
    assert_eq!((server.version(), server.metric(GOOD_LOADS)), (2, 2.0));
}

#[test]
fn several_models_are_told_apart_by_name_or_by_the_default() {
    let repository = Repository::with(&[1]);
    let (plain, defaulted) =
        (repository.serve(), Server::spawn(repository.intentd().arg("--default-model=demo")));
    repository.add("billing", 4);
    for server in [&plain, &defaulted] {
        wait_until(|| server.get("/classify?q=a&model=billing").status == 200);
        let versions = ["demo", "billing"].map(|name| server.version_for(json!({ "model": name })));
        assert_eq!(versions, [1, 4]);
    }
    assert_eq!([plain.version(), defaulted.version()], [1, 1]);
    let newcomer = repository.serve();
    newcomer.get("/classify?q=a").assert_refused(400, "missing_model", "`billing`, `demo`");
    assert!(plain.log().contains("--default-model") && !defaulted.log().contains("--default"));
    assert_fails(repository.intentd().arg("--default-model=dem"), &["dem is not", "billing, demo"]);
}

#[test]
fn an_empty_repository_is_not_ready_until_it_has_a_model() {
    let repository = Repository::with(&[]);
    let server = repository.serve();
    assert_eq!(["/healthz", "/readyz"].map(|path| server.get(path).status), [200, 503]);
    server.get("/classify?q=a").assert_refused(503, "no_model", "intent publish");
    repository.add("demo", 1);
    server.wait_for_metric("intentd_ready", 1.0);
    assert_eq!(server.version(), 1);
}

#[test]
fn a_repository_with_nothing_usable_stops_the_server_from_starting() {
    let repository = Repository::with(&[1]);
    assert_fails(&mut following(&repository.root().join("demo")), &["NAME/VERSION", "its parent"]);
    put(&repository.file("demo", 1), "not a model");
    assert_fails(&mut repository.intentd(), &["refusing the model", "1.safetensors"]);
}

#[test]
fn a_bucket_that_cannot_be_read_stops_the_server_and_no_credential_is_told() {
    let bucket = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", bucket.local_addr().unwrap());
    std::thread::spawn(move || bucket.incoming().for_each(drop));
    let mut command = intentd();
    command.args(["--models=s3://models/prod", "--log-level=trace"]).envs([
        ("AWS_ENDPOINT_URL", &*endpoint),
        ("AWS_ACCESS_KEY_ID", "s3cret-id"),
        ("AWS_SECRET_ACCESS_KEY", "s3cret-key"),
        ("NO_PROXY", "*"),
    ]);
    let message = assert_fails(&mut command, &["cannot list s3://models/prod"]);
    assert!(!message.contains("s3cret"), "{message}");
}
