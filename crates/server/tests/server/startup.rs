use std::fs;
use std::io::BufRead;
use std::process::Command;

use crate::models;
use crate::server::{Server, intentd};

#[track_caller]
fn assert_fails(command: &mut Command, causes: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{message}");
    for cause in causes {
        assert!(message.contains(cause), "no {cause:?} in {message}");
    }
}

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
fn models_must_name_one_local_file() {
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("absent.safetensors");
    assert_fails(intentd().arg("--models").arg(absent), &["cannot read", "absent.safetensors"]);
    assert_fails(intentd().env("INTENTD_MODELS", folder.path()), &["is a folder"]);
    assert_fails(intentd().args(["--models", "http://127.0.0.1/model"]), &["not a URL"]);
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

fn model_file() -> tempfile::TempPath {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    models::small().write(&path).unwrap();
    path
}
