use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use intent_model::LabelId;
use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::grpc::client::Client;
use crate::inference::{INFER, text};
use crate::models::{self, QUERIES};
use crate::repository::Repository;
use crate::server::{Server, assert_fails, intentd};

const WRITTEN: &str = r#"intentd_captured_queries_total{outcome="written"}"#;
const DROPPED: &str = r#"intentd_captured_queries_total{outcome="dropped"}"#;

/// A capture folder that does not exist yet.
struct Folder {
    path: PathBuf,
    _parent: TempDir,
}

impl Folder {
    fn new() -> Self {
        let parent = TempDir::new().unwrap();
        Self { path: parent.path().join("capture"), _parent: parent }
    }

    fn serve(&self, flags: &[&str]) -> Server {
        Server::start_with(&models::small(), self.intentd().args(flags))
    }

    fn intentd(&self) -> Command {
        let mut command = intentd();
        command.arg("--capture").arg(&self.path);
        command
    }

    /// In the order of their names.
    fn files(&self) -> Vec<PathBuf> {
        let paths = fs::read_dir(&self.path).unwrap().map(|entry| entry.unwrap().path());
        let mut paths = Vec::from_iter(paths);
        paths.sort();
        paths
    }

    fn text(&self) -> String {
        self.files().iter().map(|path| fs::read_to_string(path).unwrap()).collect()
    }

    fn lines(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn queries(&self) -> Vec<String> {
        self.lines().iter().map(|line| line["query"].as_str().unwrap().into()).collect()
    }
}

fn ask_unsure(server: &Server, queries: &[impl serde::Serialize]) {
    server.classify(json!({ "queries": queries, "threshold": 1, "top_k": 1 })).answer();
}

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix} {number}")).collect()
}

#[track_caller]
fn stop(server: Server) -> String {
    server.signal(Signal::TERM);
    let (status, printed) = server.wait();
    assert!(status.success(), "{printed}");
    printed
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn only_unsure_queries_are_saved_and_only_for_their_owner() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    server.classify(json!({ "queries": QUERIES })).answer();
    ask_unsure(&server, &["", "two\nlines", " ", QUERIES[4]]);
    server.wait_for_metric(WRITTEN, 2.0);

    assert_eq!(folder.queries(), ["two\nlines", QUERIES[4]]);
    let mut line = folder.lines().remove(0);
    let time = humantime::parse_rfc3339(line["time"].take().as_str().unwrap()).unwrap();
    assert!(SystemTime::now().duration_since(time).unwrap() < Duration::from_hours(1));
    let expected = json!({
        "time": null, "query": "two\nlines", "model": "demo", "version": 1, "reason": "unsure",
        "weight": 1,
    });
    assert_eq!(line, expected);
    assert_eq!((mode(&folder.path), mode(&folder.files()[0])), (0o700, 0o600));
}

#[tokio::test]
async fn every_protocol_is_captured_up_to_the_exit() {
    let folder = Folder::new();
    // A query is out of scope if its top label says so, and otherwise unsure.
    let model = models::small().with_manifest(|manifest| {
        manifest.calibration.thresholds.fill(1.0);
        manifest.labels.out_of_scope = Some(LabelId(0));
    });
    let server = Server::start_with(&model.unwrap(), &mut folder.intentd());
    server.get("/classify?q=get").answer();
    Client::connect(&server).await.classify("grpc").await.unwrap();
    server.post_to(INFER, json!({ "inputs": [text(json!([1]), json!(["infer"]))] })).answer();
    server.post_to("/embed", json!({ "query": "embed" })).answer();
    let words = QUERIES.iter().flat_map(|query| query.split(' '));
    let on_a_worker = Vec::from_iter(words.flat_map(|word| numbered(word, 300)));
    let answer = server.classify(json!({ "queries": on_a_worker })).answer();
    server.signal(Signal::INT);
    server.wait();

    assert_eq!(folder.queries()[..3], ["get", "grpc", "infer"]);
    assert_eq!(folder.queries()[3..], on_a_worker);
    let reasons = |rows: &[Value]| Vec::from_iter(rows.iter().map(|row| row["reason"].clone()));
    let given = reasons(answer["results"].as_array().unwrap());
    assert_eq!(reasons(&folder.lines()[3..]), given);
    assert!(given.contains(&json!("unsure")) && given.contains(&json!("out_of_scope")));
}

#[test]
fn a_shadow_adds_no_lines() {
    let (folder, repository) = (Folder::new(), Repository::with(&[1, 2]));
    repository.route("pin = 1\nshadow = 2");
    let server = Server::spawn(folder.intentd().arg("--models").arg(repository.root()));
    ask_unsure(&server, &["once"]);
    server.wait_for_metric("intentd_shadow_queries_total", 1.0);
    stop(server);
    assert_eq!(folder.queries(), ["once"]);
}

#[test]
fn past_the_rate_the_weights_of_an_even_sample_add_up_to_the_traffic() {
    let folder = Folder::new();
    let server = folder.serve(&["--capture-rate=5"]);
    ask_unsure(&server, &[numbered("early", 4000), numbered("late", 4001)].concat());
    server.wait_for_metric("intentd_captured_queries_total", 8001.0);

    let lines = folder.lines();
    let weight = |prefix| -> u64 {
        let has_prefix = |line: &&Value| line["query"].as_str().unwrap().starts_with(prefix);
        lines.iter().filter(has_prefix).map(|line| line["weight"].as_u64().unwrap()).sum()
    };
    assert_eq!(weight("early") + weight("late"), 8001);
    assert!(weight("early").min(weight("late")) > 1000);
    assert!((500..1000).contains(&lines.len()), "{}", lines.len());
    assert_eq!(server.metric(WRITTEN), lines.len() as f64);
}

#[test]
fn the_newest_lines_stay_within_the_limit_across_restarts_and_other_files_are_left() {
    let folder = Folder::new();
    fs::create_dir(&folder.path).unwrap();
    let kept = folder.path.join("capture-kept.jsonl");
    fs::write(&kept, "x".repeat(50_000)).unwrap();
    for run in ["first", "second"] {
        let server = folder.serve(&["--capture-max-bytes=16000"]);
        ask_unsure(&server, &numbered(run, 100));
        server.wait_for_metric(WRITTEN, 100.0);
    }
    assert_eq!(fs::read(&kept).unwrap().len(), 50_000);
    fs::remove_file(kept).unwrap();
    assert!((14_000..=16_000).contains(&folder.text().len()));
    assert!(
        [numbered("first", 100), numbered("second", 100)].concat().ends_with(&folder.queries())
    );

    stop(folder.serve(&["--capture-max-bytes=5000"]));
    assert!((4000..=5000).contains(&folder.text().len()));
}

#[test]
fn two_replicas_share_a_folder() {
    let folder = Folder::new();
    let servers = ["a", "b"].map(|name| (folder.serve(&[]), numbered(name, 300)));
    servers.iter().for_each(|(server, queries)| ask_unsure(server, queries));
    servers.iter().for_each(|(server, _)| server.wait_for_metric(WRITTEN, 300.0));
    let mut queries = folder.queries();
    queries.sort_by_key(|query| query.starts_with('b'));
    assert_eq!(queries, servers.map(|(_, queries)| queries).concat());
}

#[test]
fn a_deleted_folder_is_made_again() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    ask_unsure(&server, &["before"]);
    server.wait_for_metric(WRITTEN, 1.0);
    fs::remove_dir_all(&folder.path).unwrap();
    ask_unsure(&server, &["after"]);
    stop(server);
    assert_eq!((folder.queries(), mode(&folder.path)), (vec!["after".into()], 0o700));
}

#[test]
fn a_write_that_runs_out_of_space_is_taken_back_and_the_next_succeeds() {
    // The shell lets no file pass 4 or 8 KiB, and makes that an error instead of a signal.
    let (folder, mut limited) = (Folder::new(), Command::new("sh"));
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$@""#, "sh"]);
    limited.arg(intentd().get_program()).args(["--listen=127.0.0.1:0", "--shutdown-delay=0s"]);
    let server = Server::start_with(&models::small(), limited.arg("--capture").arg(&folder.path));
    ask_unsure(&server, &["before"]);
    server.wait_for_metric(WRITTEN, 1.0);
    ask_unsure(&server, &["\u{1}".repeat(1500) + "a"]);
    server.wait_for_metric(DROPPED, 1.0);
    ask_unsure(&server, &["after"]);
    server.wait_for_metric(WRITTEN, 2.0);

    assert_eq!(folder.queries(), ["before", "after"]);
    assert_eq!(stop(server).matches("cannot save unsure queries").count(), 1);
}

#[test]
fn a_stuck_disk_holds_up_neither_replies_nor_the_exit() {
    let folder = Folder::new();
    let server = folder.serve(&["--max-query-bytes=100000"]);
    ask_unsure(&server, &["before"]);
    server.wait_for_metric(WRITTEN, 1.0);
    // Opening a pipe that nobody reads never returns.
    let file = folder.files().remove(0);
    fs::remove_file(&file).unwrap();
    assert!(Command::new("mkfifo").arg(&file).status().unwrap().success());

    let long = vec![format!("a{}", " ".repeat(99_999)); 10];
    for _ in 0..20 {
        ask_unsure(&server, &long);
    }
    assert!(server.metric(DROPPED) > 0.0);
    assert_eq!(server.metric(WRITTEN), 1.0);
    stop(server);
}

#[test]
fn a_folder_that_cannot_be_written_stops_the_start() {
    let folder = Folder::new();
    fs::write(&folder.path, "a file").unwrap();
    assert_fails(&mut folder.intentd(), &["cannot write in the folder", "--capture"]);
    assert_fails(intentd().arg("--capture-rate=5"), &["--capture <DIR>"]);
}
