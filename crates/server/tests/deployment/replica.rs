//! A server that follows a repository, and versions to put there.

use std::ffi::OsStr;
use std::net::SocketAddr;
use std::process::Command;

use intent_model::{Labels, Layer, Manifest, Model, NetworkSpec, Pooling, Readout};
use intent_registry::{Action, ModelName, Release, Repository};
use intent_testbed::{Daemon, free_address, get, post};
use serde_json::Value;

const QUERY: &str = "time in lisbon";

pub struct Replica {
    pub address: SocketAddr,
    pub daemon: Daemon,
}

impl Replica {
    pub fn start(models: impl AsRef<OsStr>, variables: &[(String, String)]) -> Self {
        let address = free_address();
        let mut command = Command::new(env!("CARGO_BIN_EXE_intentd"));
        command.env_clear().envs(variables.iter().cloned()).arg("--models").arg(models);
        command.args(["--threads", "1", "--listen", &address.to_string()]);
        Self { address, daemon: Daemon::start(&mut command, &format!("http://{address}/readyz")) }
    }

    pub fn is_ready(&self) -> bool {
        get(&format!("http://{}/readyz", self.address)).is_ok()
    }

    pub fn metrics(&self) -> String {
        get(&format!("http://{}/metrics", self.address)).unwrap()
    }
}

/// The version that answers one query, whose labels must be that version's own.
pub fn ask(address: SocketAddr) -> Result<u64, String> {
    let request = format!(r#"{{"query": "{QUERY}"}}"#);
    let text = post(&format!("http://{address}/classify"), &request).map_err(|e| e.to_string())?;
    let reply: Value = serde_json::from_str(&text).unwrap();
    let version = reply["version"].as_u64().unwrap();
    let label = reply["intents"][0]["label"].as_str().unwrap();
    if labels_of(version).iter().any(|own| own == label) { Ok(version) } else { Err(text) }
}

pub fn publish(repository: &Repository, version: u64, release: Release) {
    let network = NetworkSpec {
        word_dimension: 8,
        layers: vec![Layer::Convolution { widths: vec![1], filters: 8 }],
        readouts: vec![Readout { layer: 1, pooling: Pooling::Max }],
        ..NetworkSpec::default()
    };
    let labels = Labels { names: labels_of(version).into(), ..Labels::default() };
    let model = Model::random(Manifest::new(network, labels), &[QUERY], version).unwrap();
    let published = repository.publish(&name(), &model.to_bytes().unwrap(), release, &|_| Ok(()));
    assert_eq!(published.unwrap().get(), version);
}

pub fn apply(repository: &Repository, action: Action) {
    repository.apply(&name(), action, &|_| Ok(())).unwrap();
}

pub fn name() -> ModelName {
    "search".parse().unwrap()
}

fn labels_of(version: u64) -> [String; 2] {
    ["time", "weather"].map(|label| format!("{label} {version}"))
}
