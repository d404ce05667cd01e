//! A repository in a folder, filled by hand, and servers that follow it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::models;
use crate::server::{Server, intentd, wait_until};

pub struct Repository(TempDir);

impl Repository {
    /// Has these versions of `demo`.
    pub fn with(versions: &[u64]) -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        versions.iter().for_each(|&version| repository.add("demo", version));
        repository
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, model: &str, version: u64) -> PathBuf {
        self.root().join(format!("{model}/{version}.safetensors"))
    }

    /// Each version has weights of its own, and appears whole.
    pub fn add(&self, model: &str, version: u64) {
        put(&self.file(model, version), models::seeded(version).to_bytes().unwrap());
    }

    pub fn route(&self, routing: &str) {
        put(&self.root().join("demo/routing.toml"), routing);
    }

    pub fn intentd(&self) -> Command {
        following(self.root())
    }

    pub fn serve(&self) -> Server {
        Server::spawn(&mut self.intentd())
    }
}

/// Polls often, to keep the tests short.
pub fn following(models: &Path) -> Command {
    let mut command = intentd();
    command.env("INTENTD_POLL_INTERVAL", "5ms").arg("--models").arg(models);
    command
}

/// Writes a file so that it appears whole.
pub fn put(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let staged = path.with_extension("staged");
    fs::write(&staged, contents).unwrap();
    fs::rename(staged, path).unwrap();
}

impl Server {
    /// The version that answers a request with these fields and any query.
    pub fn version_for(&self, mut fields: Value) -> u64 {
        fields["query"] = "time in lisbon".into();
        self.classify(fields).answer()["version"].as_u64().unwrap()
    }

    pub fn version(&self) -> u64 {
        self.version_for(json!({}))
    }

    #[track_caller]
    pub fn wait_for_version(&self, version: u64) {
        wait_until(|| self.get("/classify?q=a").json()["version"] == version);
    }

    pub fn problems(&self) -> Vec<Value> {
        serde_json::from_value(self.get("/models").answer()["problems"].take()).unwrap()
    }

    /// Returns the problem whose reason has `cause`.
    #[track_caller]
    pub fn wait_for_problem(&self, cause: &str) -> Value {
        let has_cause = |problem: &Value| problem["reason"].as_str().unwrap().contains(cause);
        let mut found = None;
        wait_until(|| {
            found = self.problems().into_iter().find(has_cause);
            found.is_some()
        });
        found.unwrap()
    }
}
