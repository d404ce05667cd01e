//! `intent publish` and `intent rollout` on a real S3-compatible server.

use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use intent_testbed::{Bucket, stdout_of};
use serde_json::{Value, json};
use tempfile::TempDir;

fn intent(bucket: &Bucket, folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_intent"));
    command.env_clear().envs(bucket.variables()).current_dir(folder);
    command.args(arguments.replace("ROOT", Bucket::URL).split_whitespace());
    command
}

/// Has `data.csv`, and a `model` trained on it.
fn workshop(bucket: &Bucket) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("data.csv"), "text,label\nrain,weather\nsong,music\n").unwrap();
    let train = "train data.csv --arch bag --teacher none --epochs 1 --threads 1 --out model";
    stdout_of(&mut intent(bucket, folder.path(), train));
    folder
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn writers_at_once_lose_no_version_and_no_change() {
    const WRITERS: u64 = 6;
    let bucket = Bucket::start();
    let folder = workshop(&bucket);
    let run = |arguments: &str| -> Value {
        let printed = stdout_of(intent(&bucket, folder.path(), arguments).arg("--json"));
        serde_json::from_str(&printed).unwrap()
    };
    let at_once = |arguments, pointer| {
        let mut numbers = thread::scope(|scope| {
            let writers = Vec::from_iter((0..WRITERS).map(|_| scope.spawn(|| run(arguments))));
            let number = |reply: Value| reply.pointer(pointer).unwrap().as_u64().unwrap();
            Vec::from_iter(writers.into_iter().map(|writer| number(writer.join().unwrap())))
        });
        numbers.sort();
        numbers
    };

    let publish = "publish model --to ROOT --name search";
    assert_eq!(at_once(publish, "/published"), Vec::from_iter(1..=WRITERS));
    assert_eq!(run(publish)["live"], WRITERS + 1);
    // Each goes back one step from where another left off.
    assert_eq!(at_once("rollout rollback --in ROOT", "/after/live"), Vec::from_iter(1..=WRITERS));

    run(&format!("{publish} --gate data.csv --canary 5"));
    let status = &run("rollout status --in ROOT")[0];
    assert_eq!(status["pin"], 1);
    assert_eq!(status["canary"], json!({"version": WRITERS + 2, "percent": 5.0}));
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn a_wrong_key_a_wrong_bucket_and_an_outage_are_each_named() {
    let mut bucket = Bucket::start();
    let folder = workshop(&bucket);
    let assert_fails = |command: &mut Command, cause: &str| {
        let output = command.output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
    };
    let publish = "publish model --to ROOT --name search";
    let mut command = intent(&bucket, folder.path(), publish);
    assert_fails(command.env("AWS_SECRET_ACCESS_KEY", "wrong"), "SignatureDoesNotMatch");
    assert_fails(
        &mut intent(&bucket, folder.path(), "rollout status --in s3://typo"),
        "NoSuchBucket",
    );
    bucket.crash();
    assert_fails(&mut intent(&bucket, folder.path(), publish), "Connection refused");
}
