use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::folder::{Folder, field};

#[test]
fn every_line_gets_a_line_in_order_whatever_the_threads() {
    let folder = Folder::with_exam();
    folder.write("queries.txt", &"rain\r\n\r\nsong\r\nzzz\r\n".repeat(5000));
    let replies = folder.succeed("predict model queries.txt --threads 3").json_lines();
    let reasons = ["rule", "blank", "rule", "unsure"].repeat(5000);
    assert_eq!(field(&replies, "reason"), reasons);
    assert_eq!(
        (&replies[2]["model"], &replies[2]["version"], &replies[2]["intent"]),
        (&"model".into(), &1.into(), &"music".into())
    );
}

#[test]
fn libtorch_gives_the_engines_answers_in_order_and_a_missing_gpu_is_an_error() {
    let folder = Folder::with_exam();
    folder.write("queries.txt", &"rain\n\na song\nzzz\n".repeat(500));
    let predict = |flags| folder.run(&format!("predict model queries.txt --verbose {flags}"));
    let (engine, libtorch) = (predict(""), predict("--backend torch --device cpu --threads 2"));
    engine.assert_says(0, "runs on the CPU engine");
    libtorch.assert_says(0, "runs on libtorch (cpu)");
    assert_eq!(field(&libtorch.json_lines(), "intent"), field(&engine.json_lines(), "intent"));
    predict("--device cuda:99").assert_says(1, "--device cpu");
}

#[test]
fn a_query_past_a_limit_gets_an_error_line_and_a_failing_status() {
    let outcome =
        Folder::with_exam().pipe("predict model --max-query-tokens 2", b"rain\na b c\nsong\n");
    outcome.assert_says(1, "1 of the queries");
    let lines = outcome.json_lines();
    assert_eq!(
        (&lines[1]["code"], &lines[2]["intent"]),
        (&"too_many_tokens".into(), &"music".into())
    );
}

#[test]
fn a_line_that_is_not_utf8_gets_an_error_line_in_its_place() {
    let outcome = Folder::with_exam().pipe("predict model", b"rain\ncaf\xe9\nsong\n");
    outcome.assert_says(1, "1 of the queries");
    let lines = outcome.json_lines();
    assert!(lines[1]["error"].as_str().unwrap().contains("line 2"));
    assert_eq!((&lines[0]["intent"], &lines[2]["intent"]), (&"weather".into(), &"music".into()));
}

#[test]
fn a_line_is_answered_while_the_pipe_stays_open() {
    let folder = Folder::with_exam();
    let mut child = folder
        .command("predict model")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"rain\n").unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(line.contains(r#""intent":"weather""#));
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_damaged_model_is_refused_by_name() {
    let folder = Folder::with_exam();
    let mut bytes = folder.read("model");
    fs::write(folder.path("short"), &bytes[..bytes.len() - 1]).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(folder.path("altered"), bytes).unwrap();
    folder.run("predict short").assert_says(1, "refusing the model short: it is truncated");
    folder.run("inspect altered").assert_says(1, "refusing the model altered: its checksum");
}
