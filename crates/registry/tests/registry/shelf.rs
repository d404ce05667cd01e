//! A temporary repository with one model, and a follower that records what it loads.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use intent_registry::{
    Action, Error, Follower, ModelName, ProblemKind, Release, Repository, Snapshot, Source, Status,
    Version,
};
use tempfile::TempDir;

pub fn check(bytes: Vec<u8>) -> Result<(), String> {
    bytes.starts_with(b"good").then_some(()).ok_or_else(|| "it is not good".into())
}

pub fn search() -> ModelName {
    "search".parse().unwrap()
}

pub fn version(number: u64) -> Version {
    number.try_into().unwrap()
}

pub struct Shelf {
    pub root: TempDir,
    pub repository: Repository,
}

impl Shelf {
    /// Version N holds `good N`.
    pub fn with_versions(count: u64) -> Self {
        let root = TempDir::new().unwrap();
        let shelf = Self { repository: Repository::open(root.path()).unwrap(), root };
        for number in 1..=count {
            shelf.publish(&format!("good {number}"), Release::Live).unwrap();
        }
        shelf
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root.path().join("search").join(file)
    }

    pub fn write(&self, file: &str, contents: &str) {
        fs::write(self.path(file), contents).unwrap();
    }

    pub fn remove(&self, file: &str) {
        fs::remove_file(self.path(file)).unwrap();
    }

    pub fn publish(&self, contents: &str, release: Release) -> Result<u64, Error> {
        self.repository.publish(&search(), contents.as_bytes(), release, &check).map(Version::get)
    }

    pub fn apply(&self, action: Action) -> Result<Status, Error> {
        Ok(self.repository.apply(&search(), action, &check)?.after)
    }

    pub fn status(&self) -> Status {
        self.repository.status(&search(), &check).unwrap()
    }

    pub fn replica(&self) -> Replica {
        Replica::of(self.root.path())
    }
}

pub struct Replica {
    follower: Follower<String>,
    pub snapshot: Snapshot<String>,
    loads: Receiver<u64>,
    now: Instant,
}

impl Replica {
    pub fn of(location: &Path) -> Self {
        Self::following(Source::open(location).unwrap())
    }

    pub fn following(source: Source) -> Self {
        let (record, loads) = mpsc::channel();
        let mut follower = Follower::new(source, move |_, version, bytes| {
            record.send(version.get()).unwrap();
            let text = String::from_utf8_lossy(&bytes).into_owned();
            check(bytes).map(|()| text)
        });
        let now = Instant::now();
        Self { snapshot: follower.poll_at(now).unwrap(), follower, loads, now }
    }

    /// Whether anything changed.
    pub fn poll(&mut self) -> bool {
        self.follower.poll_at(self.now).map(|snapshot| self.snapshot = snapshot).is_some()
    }

    pub fn poll_after(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        self.poll();
    }

    /// Polls first.
    pub fn live(&mut self) -> (u64, &str) {
        self.poll();
        let live = &self.snapshot.models["search"].live;
        (live.version.get(), &live.model)
    }

    /// The versions that it has tried to load since the last call.
    pub fn loads(&self) -> Vec<u64> {
        self.loads.try_iter().collect()
    }

    #[track_caller]
    pub fn assert_reports(&self, kind: ProblemKind, reason: &str) {
        let problems = &self.snapshot.problems;
        let matches =
            |index: usize| problems[index].kind == kind && problems[index].reason.contains(reason);
        assert!((0..problems.len()).any(matches), "{problems:?}");
    }
}
