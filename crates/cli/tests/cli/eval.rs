use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with `test.csv` and a `model` that gets three of its four rows right.
pub struct Exam(TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Exam {
    pub fn new() -> Self {
        let exam = Self(TempDir::new().unwrap());
        exam.write("train.csv", "text,label\nrain today,weather\nplay a song,music\n");
        exam.write(
            "test.csv",
            "text,label\nRain today,weather\nany rain,weather\none song,music\npurple rain,music\n",
        );
        exam.train("model", "rain,weather\nsong,music\n");
        exam
    }

    /// Forcing rules decide every answer, so the figures do not depend on training.
    pub fn train(&self, model: &str, rules: &str) {
        self.write("rules.csv", &format!("pattern,label\n{rules}"));
        let recipe = "--arch rules --rules rules.csv --force-rules --teacher none --epochs 1";
        let outcome = self.run(&format!("train train.csv {recipe} --out {model}"));
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_intent"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        Outcome {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Outcome {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Ignores the spaces that align columns.
    #[track_caller]
    pub fn assert_prints(&self, line: &str) {
        let matches = |printed: &str| printed.split_whitespace().eq(line.split_whitespace());
        assert!(self.stdout.lines().any(matches), "no {line:?} in:\n{}", self.stdout);
    }

    #[track_caller]
    pub fn assert_says(&self, status: i32, message: &str) {
        assert!(self.stderr.contains(message), "no {message:?} in:\n{}", self.stderr);
        assert_eq!(self.status, status);
    }
}

#[test]
fn tables_give_percentages_and_json_gives_shares() {
    let exam = Exam::new();
    let tables = exam.run("eval model test.csv");
    tables.assert_prints("Accuracy 75.00%");
    tables.assert_prints("music 100.00% 50.00% 66.67% 2");

    let json = exam.run("eval model test.csv --json").json();
    assert_eq!((&json["rows"], &json["accuracy"]), (&json!(4), &json!(0.75)));
    assert_eq!(json["macro_f1"], (2.0 / 3.0 + 0.8) / 2.0);
}

#[test]
fn rows_also_in_the_training_data_are_reported_on_standard_error_and_the_page() {
    let exam = Exam::new();
    let outcome = exam.run("eval model test.csv --train train.csv --report page.html --json");
    outcome.assert_says(0, "1 test row is also in the training data");
    assert_eq!(outcome.json()["accuracy"], 0.75);
    let page = String::from_utf8(exam.read("page.html")).unwrap();
    assert!(page.contains("1 test row is also in the training data"));
    assert!(page.contains("<dt>Accuracy<dd>75.0%"));
}

#[test]
fn an_unlabelled_row_is_an_error_until_it_is_skipped() {
    let exam = Exam::new();
    exam.write("gap.csv", "text,label\nrain,weather\nsong,\n");
    exam.run("eval model gap.csv").assert_says(1, "none on 1 row: gap.csv, line 3");
    assert_eq!(exam.run("eval model gap.csv --skip-unlabelled --json").json()["rows"], 1);
}

#[test]
fn an_unseen_label_is_named_without_driving_the_terminal() {
    let exam = Exam::new();
    exam.write("odd.jsonl", r#"{"text": "rain", "label": "x\u001b[2J"}"#);
    let outcome = exam.run("eval model odd.jsonl");
    outcome.assert_says(0, r#"never seen count as errors: "x\u{1b}[2J""#);
    outcome.assert_prints(r"x\u{1b}[2J 0.00% 0.00% 0.00% 1");
}

#[test]
fn a_report_never_replaces_an_input() {
    let exam = Exam::new();
    for input in ["./model", "./test.csv", "./train.csv"] {
        let before = exam.read(input);
        let outcome = exam.run(&format!("eval model test.csv --train train.csv --report {input}"));
        outcome.assert_says(1, "is also an input");
        assert_eq!(exam.read(input), before);
    }
}

#[test]
fn a_report_that_cannot_be_written_is_named() {
    let outcome = Exam::new().run("eval model test.csv --report absent/page.html");
    outcome.assert_says(1, "cannot write the report absent/page.html");
}
