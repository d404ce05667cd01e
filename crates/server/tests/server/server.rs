//! A running `intentd`, and a client for it.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::thread;

use intent_model::Model;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::NamedTempFile;
use ureq::http::{HeaderMap, Request};
use ureq::{Agent, AsSendBody};

pub struct Server {
    pub address: SocketAddr,
    pub stdout: BufReader<ChildStdout>,
    process: Child,
    stderr: NamedTempFile,
    client: Agent,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

/// Listens on a free loopback port unless told otherwise.
pub fn intentd() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_intentd"));
    command.env("INTENTD_LISTEN", "127.0.0.1:0");
    command
}

impl Server {
    /// Serves `model` under the name `demo`.
    pub fn start(model: &Model, flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("demo.safetensors");
        model.write(&path).unwrap();
        Self::spawn(intentd().arg("--models").arg(path).args(flags))
    }

    /// Returns once the server says where it listens.
    pub fn spawn(command: &mut Command) -> Self {
        let stderr = NamedTempFile::new().unwrap();
        command.stdout(Stdio::piped()).stderr(stderr.reopen().unwrap());
        let mut process = command.spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let mut line = String::new();
        stdout.read_line(&mut line).unwrap();
        let Some(address) = line.trim().strip_prefix("Listening on http://") else {
            let status = process.wait().unwrap();
            panic!("{status}: {}", fs::read_to_string(&stderr).unwrap());
        };
        let client = Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { address: address.parse().unwrap(), stdout, process, stderr, client }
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

    /// Posts to `/classify` with no content type.
    pub fn post(&self, body: impl AsSendBody) -> Response {
        self.send(Request::post(self.url("/classify")).body(body).unwrap())
    }

    pub fn classify(&self, request: Value) -> Response {
        self.post(request.to_string())
    }

    pub fn metric(&self, series: &str) -> f64 {
        let text = self.get("/metrics").text;
        let value = text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("no {series} in:\n{text}")).parse().unwrap()
    }

    pub fn wait_for_queue_of(&self, requests: u32) {
        while self.metric("intentd_queued_requests") != f64::from(requests) {
            thread::yield_now();
        }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    /// How the process ended, and all that it printed after its address.
    pub fn wait(mut self) -> (ExitStatus, String) {
        let status = self.process.wait().unwrap();
        let mut printed = fs::read_to_string(&self.stderr).unwrap();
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
    fn json(&self) -> Value {
        assert_eq!(self.headers["content-type"], "application/json");
        serde_json::from_str(&self.text).unwrap()
    }
}
