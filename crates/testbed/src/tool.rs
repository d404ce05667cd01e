use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// From the workspace's root.
pub fn project_path(relative: &str) -> PathBuf {
    // Read as the test runs, since a cached build may come from another checkout.
    let package = env::var_os("CARGO_MANIFEST_DIR").expect("cargo runs the tests");
    Path::new(&package).join("../..").join(relative)
}

/// An outside program. Its environment is empty, so that it finds no cluster, proxy or credentials.
pub fn tool(name: &str) -> Command {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = [project_path(".tools/bin")].into_iter().chain(env::split_paths(&path));
    let program = folders.map(|folder| folder.join(name)).find(|program| program.is_file());
    let mut command =
        Command::new(program.unwrap_or_else(|| panic!("no {name}: run scripts/fetch-tools")));
    command.env_clear().current_dir(project_path(""));
    command
}

/// Runs a command that must succeed.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
    assert!(output.status.success(), "{command:?} failed:\n{stdout}{stderr}");
    stdout
}
