//! `routing.toml`. The input is that file, beside versions 1 to 5, of which 4 does not load.

use std::fs;

use intent_registry::{Action, Follower, ModelName, Repository, Source, Status};

pub fn check(input: &[u8]) {
    let root = tempfile::tempdir().unwrap();
    let (model, folder): (ModelName, _) = ("m".parse().unwrap(), root.path().join("m"));
    fs::create_dir(&folder).unwrap();
    for version in 1..=5 {
        fs::write(folder.join(format!("{version}.safetensors")), [version]).unwrap();
    }
    let routing = folder.join("routing.toml");
    fs::write(&routing, input).unwrap();

    let repository = Repository::open(root.path()).unwrap();
    let status = || repository.status(&model, &load).ok();
    let before = status();
    check_that_a_server_agrees(&repository, before.as_ref());
    match repository.apply(&model, action_for(input), &load) {
        Ok(change) => assert_eq!([Some(change.before), Some(change.after)], [before, status()]),
        Err(_) => assert_eq!(fs::read(&routing).unwrap(), input, "a refused action wrote"),
    }
}

fn load(bytes: Vec<u8>) -> Result<(), String> {
    if bytes == [4] { Err("it is damaged".into()) } else { Ok(()) }
}

fn check_that_a_server_agrees(repository: &Repository, status: Option<&Status>) {
    let source = Source::Repository(repository.clone());
    let snapshot = Follower::new(source, |_, _, bytes| load(bytes)).poll().unwrap();
    let served = snapshot.models.values().flat_map(|served| served.loaded());
    let expected =
        status.iter().flat_map(|status| status.live.into_iter().chain(status.on_trial()));
    assert_eq!(Vec::from_iter(served.map(|loaded| loaded.version)), Vec::from_iter(expected));
}

/// Goes by the input's length, so that the input stays a plain file.
fn action_for(input: &[u8]) -> Action {
    let (version, percent) = (3.try_into().unwrap(), "2.5".parse().unwrap());
    let actions = [
        Action::Pin { version },
        Action::Unpin {},
        Action::Promote {},
        Action::Rollback {},
        Action::Canary { version, percent },
        Action::Shadow { version },
        Action::StopCanary {},
        Action::StopShadow {},
    ];
    actions[input.len() % actions.len()]
}
