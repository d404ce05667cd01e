use std::fs;

use crate::folder::{Folder, Outcome};

fn rollout(folder: &Folder, action: &str) -> Outcome {
    folder.run(&format!("rollout {action} --in models"))
}

#[test]
fn every_action_changes_what_status_shows() {
    let folder = Folder::with_versions(3);
    let steps = [
        ("pin 1", "1 (pinned) - -"),
        ("shadow 2", "1 (pinned) - 2"),
        ("stop-shadow", "1 (pinned) - -"),
        ("canary 3 --percent 5", "1 (pinned) 3 (5%) -"),
        ("stop-canary", "1 (pinned) - -"),
        ("canary 3 --percent 50%", "1 (pinned) 3 (50%) -"),
        ("promote", "3 (pinned) - -"),
        ("rollback", "1 (pinned) - -"),
        ("unpin", "3 - -"),
    ];
    for (action, roles) in steps {
        let row = format!("search {roles} 1-3");
        rollout(&folder, action).assert_prints(&row);
        rollout(&folder, "status").assert_prints(&row);
    }
}

#[test]
fn a_change_says_what_it_replaced() {
    let folder = Folder::with_versions(2);
    let outcome = rollout(&folder, "rollback --json");
    outcome.assert_says(0, "Version 1 of search is live, in place of version 2.");
    let change = outcome.json();
    assert_eq!([&change["before"]["live"], &change["after"]["live"]], [2, 1]);
}

#[test]
fn a_rollback_that_only_stops_a_canary_says_so_even_if_status_showed_none() {
    let folder = Folder::with_versions(2);
    folder.write("models/search/routing.toml", "canary = { version = 3, percent = 5 }");
    rollout(&folder, "rollback")
        .assert_says(0, "stopped the canary, and version 2 of search stays");
}

#[test]
fn a_folder_with_no_version_is_no_model() {
    let folder = Folder::with_versions(2);
    fs::create_dir(folder.path("models/notes")).unwrap();
    rollout(&folder, "rollback").assert_prints("search 1 (pinned) - - 1-2");
}

#[test]
fn a_version_that_does_not_load_is_explained_and_cannot_be_pinned() {
    let folder = Folder::with_versions(4);
    fs::remove_file(folder.path("models/search/2.safetensors")).unwrap();
    folder.write("models/search/4.safetensors", "half");
    let status = rollout(&folder, "status");
    status.assert_prints("search 3 - - 1, 3-4");
    status.assert_says(0, "version 4 of search does not load: it is truncated");
    rollout(&folder, "pin 4").assert_says(1, "version 4 of search does not load");
    rollout(&folder, "pin 2").assert_says(1, "search has no version 2");

    folder.write("models/search/routing.toml", "pin = 4");
    rollout(&folder, "status").assert_prints("search 3 (the pinned 4 does not load) - - 1, 3-4");
}

#[test]
fn a_change_never_guesses_among_several_models() {
    let folder = Folder::with_versions(2);
    folder.succeed("publish model --to models --name support");
    rollout(&folder, "rollback").assert_says(1, "give --name one of search, support");
    rollout(&folder, "status --name serch").assert_says(1, "named serch, only search, support");
    rollout(&folder, "rollback --name search").assert_prints("search 1 (pinned) - - 1-2");
    assert_eq!(rollout(&folder, "status --json").json()[1]["model"], "support");
}

#[test]
fn one_broken_routing_is_named_and_hides_no_other_model() {
    let folder = Folder::with_versions(1);
    folder.succeed("publish model --to models --name support");
    folder.write("models/search/routing.toml", "\npin = one");
    let status = rollout(&folder, "status");
    status.assert_says(1, "models/search/routing.toml is broken, so correct it by hand: line 2");
    status.assert_prints("support 1 - - 1");
}

#[test]
fn a_mistyped_repository_is_refused_and_not_made() {
    let folder = Folder::new();
    rollout(&folder, "unpin --name search").assert_says(1, "cannot list models");
    assert!(!folder.path("models").exists());
}
