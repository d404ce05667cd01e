use std::fs;
use std::io::BufRead;
use std::net::TcpListener;

use crate::models;
use crate::server::{Server, assert_fails, intentd};

#[test]
fn the_printed_curl_line_is_a_working_request() {
    let mut server = Server::start(&models::small(), &[]);
    let mut line = String::new();
    server.stdout.read_line(&mut line).unwrap();
    let command = format!("Try: curl {} -d ", server.url("/classify"));
    let body = line.trim().strip_prefix(&command).unwrap().trim_matches('\'');
    assert_eq!(server.post(body).answer()["reason"], "model");
}

#[test]
fn a_damaged_model_file_is_refused_by_name() {
    let whole = models::small().to_bytes().unwrap();
    let mut altered = whole.clone();
    *altered.last_mut().unwrap() ^= 1;
    let mut newer = whole.clone();
    let field = br#"format_version\":"#;
    newer[whole.windows(field.len()).position(|bytes| bytes == field).unwrap() + field.len()] =
        b'9';

    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("empty.safetensors", &[][..], "truncated"),
        ("half.safetensors", &whole[..whole.len() / 2], "truncated"),
        ("altered.safetensors", &altered, "checksum"),
        ("newer.safetensors", &newer, "format version 9"),
    ];
    for (name, bytes, cause) in files {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        assert_fails(intentd().arg("--models").arg(path), &[name, cause]);
    }
}

#[test]
fn models_must_name_a_file_a_folder_or_a_bucket() {
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("absent.safetensors");
    assert_fails(intentd().arg("--models").arg(absent), &["cannot read", "absent.safetensors"]);
    assert_fails(intentd().args(["--models", &silent_url().1]), &["a folder or s3://"]);
}

#[test]
fn the_engine_refuses_cuda() {
    let flags = ["--backend", "engine", "--device", "cuda"];
    assert_fails(intentd().args(flags), &["only on the CPU", "drop --backend engine"]);
}

#[cfg(not(feature = "torch"))]
#[test]
fn a_build_without_libtorch_says_how_to_get_it() {
    for flag in ["--backend=torch", "--device=cuda:1"] {
        let file = model_file();
        assert_fails(intentd().arg(flag).arg("--models").arg(&file), &["libtorch", "make build"]);
    }
}

#[test]
fn a_port_in_use_is_named() {
    let first = Server::start(&models::small(), &[]);
    let (address, file) = (first.address.to_string(), model_file());
    let mut second = intentd();
    second.args(["--listen", &address]).arg("--models").arg(&file);
    assert_fails(&mut second, &["cannot listen on", &address, "--listen"]);
}

#[cfg(not(feature = "otel"))]
#[test]
fn a_build_without_opentelemetry_says_how_to_get_it() {
    assert_fails(intentd().args(["--otlp-endpoint", &silent_url().1]), &["--features otel"]);
}

#[test]
fn a_time_needs_its_unit_and_a_time_out_cannot_be_zero() {
    assert_fails(intentd().arg("--shutdown-delay=5"), &["--shutdown-delay", "such as 250ms"]);
    assert_fails(intentd().arg("--request-timeout=99999years"), &["at most 24h"]);
    assert_fails(intentd().env("INTENTD_IDLE_TIMEOUT", "0s"), &["at least 1ms"]);
}

#[cfg(target_os = "linux")]
#[test]
fn threads_follow_the_cores_that_the_process_may_use() {
    use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

    // A child takes the affinity of the thread that starts it.
    let mut one_core = CpuSet::new();
    one_core.set(sched_getcpu());
    sched_setaffinity(None, &one_core).unwrap();
    let threads = |flags: &[&str]| {
        let server = Server::start(&models::small(), flags);
        server.classify(serde_json::json!({ "queries": vec!["time"; 5000] })).answer();
        server.metric("intentd_process_threads")
    };
    let by_default = threads(&[]);
    // A worker ends after ten idle seconds, which a busy machine could let pass.
    assert!(by_default <= threads(&["--threads=1"]) + 1.0);
    assert!(by_default + 1.0 < threads(&["--threads=3"]));
}

#[cfg(all(feature = "torch", target_os = "linux"))]
#[test]
fn libtorch_starts_no_more_threads_than_it_is_given() {
    let started_by_a_request = |threads| {
        let server = Server::start(&models::slow(), &["--backend=torch", "--device=cpu", threads]);
        let before = server.metric("intentd_process_threads");
        server.classify(serde_json::json!({ "queries": vec!["a b c d"; 64] })).answer();
        server.metric("intentd_process_threads") - before
    };
    // The one is a worker.
    assert!(started_by_a_request("--threads=1") <= 1.0);
    assert!(started_by_a_request("--threads=4") >= 3.0);
}

/// A port that nothing else can take while the listener lives.
fn silent_url() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

fn model_file() -> tempfile::TempPath {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    models::small().write(&path).unwrap();
    path
}
