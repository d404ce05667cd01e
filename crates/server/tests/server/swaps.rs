//! Versions that change while requests are in flight.

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use intent_classifier::{Classifier, Options};
use serde_json::{Value, json};

use crate::models::{self, QUERIES};
use crate::repository::{Repository, put};
use crate::server::{Server, wait_until};
use crate::wire::OpenPost;

const LOADED: &str = "intentd_loaded_versions";

/// A few models that take turns as versions, each with its answer to every query.
struct Cast(Vec<(Vec<u8>, [Value; QUERIES.len()])>);

/// Raises its flag even if the test fails, so that the callers stop.
struct Curtain<'a>(&'a AtomicBool);

impl Cast {
    fn new() -> Self {
        let member = |seed| {
            let model = models::weighty(seed);
            let classifier = Classifier::new(&model).unwrap();
            let answers = QUERIES.map(|query| {
                let reply = classifier.classify(query, &Options::DEFAULT).unwrap();
                serde_json::to_string(&reply).unwrap().parse().unwrap()
            });
            (model.to_bytes().unwrap(), answers)
        };
        Self((0..3).map(member).collect())
    }

    fn playing(&self, version: u64) -> &(Vec<u8>, [Value; QUERIES.len()]) {
        &self.0[version as usize % self.0.len()]
    }

    /// Checks every row of every reply, and returns the versions that answered.
    fn keep_calling(&self, server: &Server, rows: usize, done: &AtomicBool) -> BTreeSet<u64> {
        let queries = Vec::from_iter(QUERIES.iter().cycle().take(rows));
        let (request, mut seen) = (json!({ "queries": queries }).to_string(), BTreeSet::new());
        while !done.load(Relaxed) {
            let answer = server.post(&request).answer();
            let version = answer["version"].as_u64().unwrap();
            let expected = self.playing(version).1.iter().cycle().take(rows);
            assert!(
                answer["results"].as_array().unwrap().iter().eq(expected),
                "{version} is mixed"
            );
            seen.insert(version);
            assert_eq!(seen.last(), Some(&version), "an older version came back");
        }
        seen
    }

    /// Some versions follow a corrupt one, and some are half-written at first.
    fn swap(&self, repository: &Repository, server: &Server, swap: u64) {
        let (live, next) = (2 * swap - 1, 2 * swap + 1);
        let whole = &self.playing(next).0;
        if swap.is_multiple_of(7) {
            let mut corrupt = whole.clone();
            corrupt[whole.len() / 2] ^= 1;
            put(&repository.file("demo", next - 1), corrupt);
            server.wait_for_problem(&format!("/{}.safetensors", next - 1));
        }
        if swap.is_multiple_of(5) {
            fs::write(repository.file("demo", next), &whole[..whole.len() / 2]).unwrap();
            server.wait_for_problem(&format!("/{next}.safetensors"));
        }
        assert_eq!(server.version(), live);
        fs::write(repository.file("demo", next), whole).unwrap();
        server.wait_for_version(next);
        fs::remove_file(repository.file("demo", live)).unwrap();
    }
}

impl Drop for Curtain<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn two_hundred_swaps_under_load_fail_no_reply_mix_none_and_leak_nothing() {
    let (cast, repository, done) = (Cast::new(), Repository::with(&[]), AtomicBool::new(false));
    put(&repository.file("demo", 1), &cast.playing(1).0);
    let server = Server::spawn(repository.intentd().arg("--threads=2"));
    let usage = || {
        let figure = |name| server.metric(&format!("intentd_process_{name}"));
        let series = server.get("/metrics").text.lines().count() as f64;
        [figure("resident_memory_bytes"), figure("threads"), figure("open_fds"), series]
    };

    let (early, late) = thread::scope(|scope| {
        let (cast, server, done) = (&cast, &server, &done);
        // The first is answered on the spot, and the second in slices on the workers.
        let callers =
            [1, 1500].map(|rows| scope.spawn(move || cast.keep_calling(server, rows, done)));
        let curtain = Curtain(done);
        (1..=50).for_each(|swap| cast.swap(&repository, server, swap));
        let early = usage();
        (51..=200).for_each(|swap| cast.swap(&repository, server, swap));
        let late = usage();
        drop(curtain);
        for caller in callers {
            assert!(caller.join().unwrap().len() > 20, "the swaps were not under load");
        }
        (early, late)
    });

    server.wait_for_metric(LOADED, 1.0);
    assert_eq!(server.metric(r#"intentd_model_loads_total{outcome="loaded"}"#), 201.0);
    // Leaking one version in four would pass the first allowance, and one in fifty the last.
    let allowances = [150.0 / 4.0 * models::WEIGHTY_BYTES as f64, 2.0, 8.0, 200.0];
    for ((early, late), allowance) in early.into_iter().zip(late).zip(allowances) {
        assert!(late <= early + allowance, "{early} grew to {late}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_server_gives_back_the_memory_that_a_file_was_read_into() {
    let repository = Repository::with(&[1]);
    let server = Server::spawn(repository.intentd().arg("--poll-interval=100ms"));
    let before = server.memory("VmRSS:");
    put(&repository.file("demo", 2), vec![0; 64 << 20]);
    wait_until(|| server.log().contains("refusing the model"));
    fs::remove_file(repository.file("demo", 2)).unwrap();
    wait_until(|| server.memory("VmRSS:") < before + 32);
}

#[test]
fn a_long_request_keeps_its_version_loaded_and_holds_up_no_swap() {
    let repository = Repository::with(&[]);
    put(&repository.file("demo", 1), models::slow().to_bytes().unwrap());
    let server = Server::spawn(repository.intentd().args(["--threads=1", "--request-timeout=1h"]));
    let request = json!({ "queries": vec!["a ".repeat(32); 10_000], "explain": true });
    let caller = OpenPost::with_body(&server, &request.to_string());
    let progress = || server.metric(r#"intentd_queries_total{version="1"}"#);
    wait_until(|| progress() > 0.0);

    repository.add("demo", 2);
    server.wait_for_version(2);
    let before = progress();
    wait_until(|| progress() > before);
    assert_eq!(server.metric(LOADED), 2.0);
    drop(caller);
    server.wait_for_metric(LOADED, 1.0);
}

#[test]
fn requests_are_answered_while_the_loader_is_stuck() {
    let repository = Repository::with(&[1, 2]);
    let mut command = repository.intentd();
    let server = Server::spawn(command.arg("--threads=1").env("INTENTD_ADMIN_TOKEN", "token"));
    // Changes to the routing run on the loader's thread, and wait for this lock.
    let lock = fs::File::create(repository.root().join("demo/.lock")).unwrap();
    lock.lock().unwrap();
    let mut admin = OpenPost::connect(&server);
    admin.send("POST /admin/models/demo HTTP/1.1\r\nAuthorization: Bearer token\r\n");
    admin.send("Content-Length: 22\r\n\r\n{\"action\": \"rollback\"}");
    let is_staged =
        |file: fs::DirEntry| file.path().extension().is_some_and(|end| end == "partial");
    wait_until(|| fs::read_dir(repository.root().join("demo")).unwrap().flatten().any(is_staged));

    assert_eq!(server.version(), 2);
    assert_eq!(server.classify(json!({ "queries": vec!["a"; 5000] })).answer()["version"], 2);
    drop(lock);
    assert_eq!((admin.receive().0, server.version()), (200, 1));
}

#[cfg(all(feature = "torch", target_os = "linux"))]
#[test]
fn a_version_on_libtorch_takes_its_threads_with_it() {
    let repository = Repository::with(&[1]);
    let flags = ["--backend=torch", "--device=cpu", "--threads=1"];
    let server = Server::spawn(repository.intentd().args(flags));
    server.wait_for_version(1);
    let threads = || server.metric("intentd_process_threads");
    let at_first = threads();
    for version in 2..=10 {
        repository.add("demo", version);
        server.wait_for_version(version);
    }
    wait_until(|| threads() <= at_first);
}
