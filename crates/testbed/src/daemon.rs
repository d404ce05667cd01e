use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use crate::get;

/// Long enough for a very busy machine. It only turns a hang into a failure.
pub(crate) const PATIENCE: Duration = Duration::from_secs(90);
const LOG_LINES_SHOWN: usize = 15;

/// A running server. If its test fails, the end of its log is shown.
pub struct Daemon {
    child: Child,
    log: NamedTempFile,
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

impl Daemon {
    /// Returns once `ready_url` answers 200.
    #[track_caller]
    pub fn start(command: &mut Command, ready_url: &str) -> Self {
        let log = NamedTempFile::new().unwrap();
        let stream = || log.as_file().try_clone().unwrap();
        let child = command.stdin(Stdio::null()).stdout(stream()).stderr(stream()).spawn().unwrap();
        let mut daemon = Self { child, log };
        wait_until(&format!("{ready_url} answers"), || {
            assert_eq!(daemon.child.try_wait().unwrap(), None, "{command:?} stopped");
            get(ready_url).is_ok()
        });
        daemon
    }

    pub fn terminate(&self) {
        self.signal(Signal::TERM);
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
        if thread::panicking() {
            let log = fs::read_to_string(&self.log).unwrap_or_default();
            let lines = Vec::from_iter(log.lines());
            eprintln!("{}\n", lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n"));
        }
    }
}
