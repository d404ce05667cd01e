//! No test builds an image. These catch what goes stale when the rest of the project moves.

use std::fs;
use std::path::Path;

use intent_testbed::{project_path, stdout_of, tool};
use serde_json::Value;

fn read(path: &str) -> String {
    fs::read_to_string(project_path(path)).unwrap()
}

#[test]
fn the_images_use_the_projects_rust_and_libtorch_and_do_not_run_as_root() {
    let [cpu, cuda] = ["deploy/Dockerfile", "deploy/Dockerfile.cuda"].map(read);
    for dockerfile in [&cpu, &cuda] {
        assert!(dockerfile.contains(concat!("FROM rust:", env!("CARGO_PKG_RUST_VERSION"), "-")));
        let (_, last_stage) = dockerfile.rsplit_once("\nFROM ").unwrap();
        assert!(last_stage.contains("\nUSER 65532:65532\n"));
    }
    let requirements = read("scripts/libtorch-requirements.txt");
    let torch = requirements.split_whitespace().find(|word| word.starts_with("torch==")).unwrap();
    assert!(cuda.contains(&format!(" {torch}\n")), "{torch}");
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn compose_mounts_files_that_exist_and_opens_ports_to_loopback_alone() {
    let mut compose = tool("docker-compose");
    compose.args(["--file", "deploy/compose.yaml", "--file", "deploy/compose.models.yaml"]);
    compose.args(["config", "--format", "json"]).env("MODELS", project_path("models"));
    let project: Value = serde_json::from_str(&stdout_of(&mut compose)).unwrap();
    let path = |value: &Value| Path::new(value.as_str().unwrap()).to_owned();

    for name in ["intentd", "prometheus", "grafana"] {
        let list = |key: &str| project["services"][name][key].as_array().unwrap();
        assert!(list("ports").iter().all(|port| port["host_ip"] == "127.0.0.1"), "{name}");
        for mount in list("volumes").iter().filter(|volume| volume["type"] == "bind") {
            assert!(path(&mount["source"]).exists(), "{mount}");
        }
    }
    let build = &project["services"]["intentd"]["build"];
    assert!(path(&build["context"]).join(path(&build["dockerfile"])).is_file());
}
