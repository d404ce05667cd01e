//! A temporary folder to run commands in, and the data that most tests start from.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Learns [`three_intents`] in a moment.
const SMALL_NETWORK: &str = r#"
network.word_dimension = 16
network.layers = [{ type = "convolution", widths = [1, 2], filters = 16 }]
network.readouts = [{ layer = 1, pooling = "max" }]
training = { epochs = 12, min_steps = 0, patience = 1.0, batch_size = 8, learning_rate = 0.01 }
"#;

pub struct Folder(TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// 30 rows each of `music`, `time` and `weather`.
pub fn three_intents() -> Vec<(String, &'static str)> {
    let openings = [
        ("music", ["play songs from", "playlist about", "play music in"]),
        ("time", ["time in", "current clock for", "what time is it in"]),
        ("weather", ["weather in", "rain forecast for", "will it rain in"]),
    ];
    let places = "paris rome oslo lima cairo tokyo delhi quito accra hanoi".split(' ');
    let rows = places.flat_map(|place| {
        openings.into_iter().flat_map(move |(label, openings)| {
            openings.map(|opening| (format!("{opening} {place}"), label))
        })
    });
    rows.collect()
}

pub fn csv(rows: &[(String, &str)]) -> String {
    let lines = rows.iter().map(|(text, label)| format!("{text},{label}\n"));
    ["text,label\n".into()].into_iter().chain(lines).collect()
}

impl Folder {
    /// Has `data.csv` with [`three_intents`], and `small.toml` for `--arch`.
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("data.csv", &csv(&three_intents()));
        folder.write("small.toml", SMALL_NETWORK);
        folder
    }

    /// Also has `test.csv`, and a `model` that gets three of its four rows right.
    pub fn with_exam() -> Self {
        let folder = Self::new();
        folder.write("train.csv", "text,label\nrain today,weather\nplay a song,music\n");
        folder.write(
            "test.csv",
            "text,label\nRain today,weather\nany rain,weather\none song,music\npurple rain,music\n",
        );
        folder.train_rules("model", "rain,weather\nsong,music\n");
        folder
    }

    /// Forcing rules decide every answer, so the figures do not depend on training.
    pub fn train_rules(&self, model: &str, rules: &str) {
        self.write("rules.csv", &format!("pattern,label\n{rules}"));
        self.succeed(&format!(
            "train train.csv --arch rules --rules rules.csv --epochs 1 --out {model}"
        ));
    }

    /// Trains `model` with the small network.
    #[track_caller]
    pub fn train(&self, data_and_flags: &str) -> Outcome {
        self.succeed(&format!("train {data_and_flags} --arch small.toml --threads 1 --out model"))
    }

    /// The replies of `model` to `queries`, one a line.
    #[track_caller]
    pub fn predict(&self, flags: &str, queries: &str) -> Vec<Value> {
        let outcome = self.pipe(&format!("predict model {flags}"), queries.as_bytes());
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        outcome.json_lines()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_intent"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        // The default teacher would be downloaded.
        command.env("INTENT_TEACHER", "none");
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.pipe(arguments, &[])
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        outcome
    }

    /// `input` must fit in a pipe's buffer.
    pub fn pipe(&self, arguments: &str, input: &[u8]) -> Outcome {
        let mut command = self.command(arguments);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self {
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

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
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

pub fn field<'a>(replies: &'a [Value], name: &str) -> Vec<&'a Value> {
    replies.iter().map(|reply| &reply[name]).collect()
}
