//! A running `intentd`, and a client for it.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use intent_model::Model;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};
use ureq::http::{HeaderMap, Request};
use ureq::{Agent, AsSendBody};

/// Long enough for a very busy machine. It only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Server {
    pub address: SocketAddr,
    pub stdout: BufReader<ChildStdout>,
    process: Child,
    stderr: NamedTempFile,
    client: Agent,
    _models: Option<TempDir>,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

/// Listens on a free loopback port, and stops with no delay, unless told otherwise.
pub fn intentd() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_intentd"));
    command.env("INTENTD_LISTEN", "127.0.0.1:0").env("INTENTD_SHUTDOWN_DELAY", "0s");
    command
}

/// Runs a server that must refuse to start, and returns what it said.
#[track_caller]
pub fn assert_fails(command: &mut Command, causes: &[&str]) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{message}");
    for cause in causes {
        assert!(message.contains(cause), "no {cause:?} in {message}");
    }
    message
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(2));
    }
}

impl Server {
    /// Serves `model` under the name `demo`.
    pub fn start(model: &Model, flags: &[&str]) -> Self {
        Self::start_with(model, intentd().args(flags))
    }

    pub fn start_with(model: &Model, command: &mut Command) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("demo.safetensors");
        model.write(&path).unwrap();
        let mut server = Self::spawn(command.arg("--models").arg(path));
        server._models = Some(folder);
        server
    }

    /// Returns once the server says where it listens.
    pub fn spawn(command: &mut Command) -> Self {
        let stderr = NamedTempFile::new().unwrap();
        command.stdout(Stdio::piped()).stderr(stderr.reopen().unwrap());
        let mut process = command.spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let mut line = String::new();
        stdout.read_line(&mut line).unwrap();
        let Some((_, address)) = line.trim().split_once("://") else {
            let status = process.wait().unwrap();
            panic!("{status}: {}", fs::read_to_string(&stderr).unwrap());
        };
        let client = Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { address: address.parse().unwrap(), stdout, process, stderr, client, _models: None }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn send(&self, request: Request<impl AsSendBody>) -> Response {
        let (head, mut body) = self.client.run(request).unwrap().into_parts();
        let text = body.with_config().read_to_string().unwrap();
        Response { status: head.status.as_u16(), headers: head.headers, text }
    }

    pub fn get(&self, path: &str) -> Response {
        self.send(Request::get(self.url(path)).body(()).unwrap())
    }

    pub fn get_with(&self, path: &str, header: (&str, &str)) -> Response {
        self.send(Request::get(self.url(path)).header(header.0, header.1).body(()).unwrap())
    }

    /// Posts to `/classify` with no content type.
    pub fn post(&self, body: impl AsSendBody) -> Response {
        self.send(Request::post(self.url("/classify")).body(body).unwrap())
    }

    pub fn classify(&self, request: Value) -> Response {
        self.post(request.to_string())
    }

    pub fn post_to(&self, path: &str, fields: Value) -> Response {
        self.send(Request::post(self.url(path)).body(fields.to_string()).unwrap())
    }

    /// The sum of the series that a selector such as `name{label="value"}` matches.
    pub fn metric(&self, selector: &str) -> f64 {
        let (name, labels) =
            selector.trim_end_matches('}').split_once('{').unwrap_or((selector, ""));
        let matches = |series: &str| {
            series.split('{').next() == Some(name)
                && labels.split(',').all(|pair| series.contains(pair))
        };
        let text = self.get("/metrics").text;
        let samples = text.lines().filter_map(|line| line.rsplit_once(' '));
        samples.filter(|(series, _)| matches(series)).map(|(_, n)| n.parse::<f64>().unwrap()).sum()
    }

    #[track_caller]
    pub fn wait_for_metric(&self, selector: &str, value: f64) {
        wait_until(|| self.metric(selector) == value);
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.stderr).unwrap()
    }

    /// A figure such as `VmRSS:`, in MiB. It asks the kernel, since a scrape would be traffic.
    pub fn memory(&self, name: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let mut words = status.split_whitespace().skip_while(|&word| word != name);
        words.nth(1).unwrap().parse::<u64>().unwrap() / 1024
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    /// How the process ended, and all that it printed after its address.
    pub fn wait(mut self) -> (ExitStatus, String) {
        let status = self.process.wait().unwrap();
        let mut printed = self.log();
        self.stdout.read_to_string(&mut printed).unwrap();
        (status, printed)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Response {
    #[track_caller]
    pub fn answer(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        self.json()
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, code: &str, cause: &str) {
        let body = self.json();
        assert_eq!((self.status, body["code"].as_str()), (status, Some(code)), "{}", self.text);
        assert!(body["error"].as_str().unwrap().contains(cause), "no {cause:?} in {body}");
        assert_eq!(body.as_object().unwrap().len(), 2);
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.headers["content-type"], "application/json");
        serde_json::from_str(&self.text).unwrap()
    }
}
