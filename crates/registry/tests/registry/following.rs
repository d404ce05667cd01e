use std::fs;
use std::sync::Arc;

use intent_registry::{Action, ProblemKind, Release};

use crate::shelf::{Shelf, version};

#[test]
fn only_versions_in_use_are_loaded_and_each_once() {
    let shelf = Shelf::with_versions(5);
    shelf.write("routing.toml", "pin = 2\nshadow = 5\ncanary = { version = 4, percent = 100 }");
    let mut replica = shelf.replica();
    assert_eq!(replica.loads(), [2, 4, 5]);
    assert_eq!(*replica.snapshot.models["search"].choose(Some("ana")).model, "good 4");
    assert!(!replica.poll());

    shelf.apply(Action::Promote {}).unwrap();
    assert_eq!(replica.live(), (4, "good 4"));
    assert!(replica.loads().is_empty());
}

#[test]
fn a_half_written_file_displaces_nothing_and_loads_once_whole() {
    let shelf = Shelf::with_versions(1);
    let mut replica = shelf.replica();
    shelf.write("2.safetensors", "go");
    assert_eq!(replica.live(), (1, "good 1"));
    replica.assert_reports(ProblemKind::Refused, "2.safetensors: it is not good");

    shelf.write("2.safetensors", "good 2");
    assert_eq!(replica.live(), (2, "good 2"));
    assert_eq!(replica.snapshot.problems, []);

    shelf.write("2.safetensors", "spoilt");
    assert_eq!(replica.live(), (2, "good 2"));
}

#[test]
fn a_refused_file_is_retried_less_and_less_often() {
    let shelf = Shelf::with_versions(0);
    shelf.publish("bad", Release::Live).unwrap();
    let mut replica = shelf.replica();
    assert_eq!(replica.loads(), [1]);
    let retried_at = (1..=200).filter(|_| {
        replica.poll_after(1);
        !replica.loads().is_empty()
    });
    assert_eq!(Vec::from_iter(retried_at), [1, 3, 7, 15, 31, 63, 123, 183]);
}

#[test]
fn a_routing_file_that_breaks_or_vanishes_leaves_the_last_good_one_in_force() {
    let shelf = Shelf::with_versions(3);
    shelf.write("routing.toml", "pin = 1");
    let mut replica = shelf.replica();
    for (contents, reason) in [("pin = ", "line 1"), ("pinned = 3", "`pinned`"), ("", "empty")] {
        shelf.write("routing.toml", contents);
        assert_eq!(replica.live().0, 1);
        replica.assert_reports(ProblemKind::Routing, reason);
    }
    shelf.remove("routing.toml");
    assert_eq!(replica.live().0, 1);

    shelf.apply(Action::Unpin {}).unwrap();
    assert_eq!(replica.live().0, 3);
}

#[test]
fn a_new_replica_does_not_guess_at_a_broken_routing() {
    let shelf = Shelf::with_versions(2);
    shelf.write("routing.toml", "pin = one");
    let replica = shelf.replica();
    assert!(replica.snapshot.models.is_empty());
    replica.assert_reports(ProblemKind::Routing, "routing.toml is broken");
}

#[test]
fn deleting_files_or_losing_the_storage_changes_nothing_that_is_live() {
    let shelf = Shelf::with_versions(2);
    let mut replica = shelf.replica();
    shelf.remove("2.safetensors");
    assert_eq!(replica.live().0, 2);
    replica.assert_reports(ProblemKind::Missing, "2.safetensors");

    fs::remove_dir_all(shelf.path("")).unwrap();
    assert_eq!(replica.live().0, 2);
    fs::remove_dir(shelf.root.path()).unwrap();
    assert_eq!(replica.live().0, 2);
    replica.assert_reports(ProblemKind::Storage, "cannot list");

    fs::create_dir_all(shelf.path("")).unwrap();
    shelf.write("3.safetensors", "good 3");
    assert_eq!(replica.live().0, 3);
}

#[test]
fn a_retired_version_is_freed_by_the_follower_and_not_by_its_last_user() {
    let shelf = Shelf::with_versions(1);
    let mut replica = shelf.replica();
    let request = Arc::clone(&replica.snapshot.models["search"].live.model);
    let old = Arc::downgrade(&request);
    shelf.publish("good 2", Release::Live).unwrap();
    assert_eq!(replica.live().0, 2);
    replica.poll();
    drop(request);
    assert!(old.upgrade().is_some());
    replica.poll();
    assert!(old.upgrade().is_none());
}

#[test]
fn a_misnamed_file_is_reported_and_other_strays_are_ignored() {
    let shelf = Shelf::with_versions(1);
    for stray in ["02.safetensors", "notes.txt", ".3.safetensors", "../README"] {
        shelf.write(stray, "good stray");
    }
    let mut replica = shelf.replica();
    assert_eq!(replica.live().0, 1);
    assert_eq!(replica.snapshot.problems.len(), 1);
    replica.assert_reports(ProblemKind::Refused, "02.safetensors: a version is a whole number");
}

#[test]
fn a_canary_that_does_not_load_gets_no_traffic() {
    let shelf = Shelf::with_versions(1);
    shelf.publish("bad", Release::Canary("100".parse().unwrap())).unwrap();
    assert_eq!(shelf.replica().snapshot.models["search"].choose(None).version, version(1));
}
