use std::fs;
use std::net::SocketAddr;

use serde_json::Value;
use tempfile::TempDir;

use crate::http::client;
use crate::{Daemon, free_address, project_path, tool};

/// Prometheus with the settings and rules in `deploy/prometheus`. It scrapes every second, and a
/// rule that waits two minutes there waits two seconds here.
pub struct Prometheus {
    address: SocketAddr,
    _daemon: Daemon,
    _folder: TempDir,
}

impl Prometheus {
    pub fn scraping(target: SocketAddr) -> Self {
        let (address, folder) = (free_address(), TempDir::new().unwrap());
        let copy = |file: &str, changes: &[(&str, &str)]| {
            let mut text =
                fs::read_to_string(project_path("deploy/prometheus").join(file)).unwrap();
            for (old, new) in changes {
                assert!(text.contains(old), "{file} has no {old:?}");
                text = text.replace(old, new);
            }
            fs::write(folder.path().join(file), text).unwrap();
        };
        copy("prometheus.yml", &[("intentd:8080", &target.to_string()), ("15s", "1s")]);
        copy("alerts.yaml", &[("for: 2m", "for: 2s")]);

        let mut prometheus = tool("prometheus");
        prometheus
            .current_dir(&folder)
            .args(["--config.file=prometheus.yml", "--storage.tsdb.path=data"])
            .arg(format!("--web.listen-address={address}"));
        let daemon = Daemon::start(&mut prometheus, &format!("http://{address}/-/ready"));
        Self { address, _daemon: daemon, _folder: folder }
    }

    /// The labels of each series that a PromQL expression gives now.
    #[track_caller]
    pub fn query(&self, expression: &str) -> Vec<Value> {
        let request = client().get(format!("http://{}/api/v1/query", self.address));
        let reply = request.query("query", expression).call();
        let mut reply = reply.unwrap_or_else(|error| panic!("{expression}: {error}"));
        let reply: Value = serde_json::from_reader(reply.body_mut().as_reader()).unwrap();
        let series = reply["data"]["result"].as_array().unwrap();
        series.iter().map(|series| series["metric"].clone()).collect()
    }
}
