use std::{fs, thread};

use intent_registry::{Action, Release};

use crate::shelf::{Shelf, search, version};

#[test]
fn publishers_at_once_never_overwrite_each_other() {
    let shelf = &Shelf::with_versions(0);
    thread::scope(|scope| {
        for publisher in 0..12 {
            scope.spawn(move || {
                let contents = format!("good {publisher}");
                let number = shelf.publish(&contents, Release::Live).unwrap();
                let stored = shelf.repository.read(&search(), version(number)).unwrap();
                assert_eq!(stored, contents.as_bytes());
            });
        }
    });
    assert_eq!(shelf.status().versions, (1..=12).map(version).collect());
}

#[test]
fn a_version_that_is_held_back_is_never_live_even_for_a_moment() {
    for release in [Release::Hold, Release::Shadow, Release::Canary("5".parse().unwrap())] {
        let shelf = Shelf::with_versions(1);
        let mut replica = shelf.replica();
        thread::scope(|scope| {
            let publisher = scope.spawn(|| shelf.publish("good 2", release).unwrap());
            while !publisher.is_finished() {
                assert_eq!(replica.live().0, 1);
            }
        });
        assert_eq!(replica.live().0, 1);
        assert_eq!(shelf.apply(Action::Promote {}).unwrap().live, Some(version(2)));
    }
}

#[test]
fn a_first_version_cannot_be_held_back() {
    let shelf = Shelf::with_versions(0);
    let error = shelf.publish("good", Release::Hold).unwrap_err();
    assert!(error.to_string().starts_with("search has no live version"), "{error}");
    assert!(!shelf.path("").exists());
}

#[test]
fn numbers_follow_files_copied_by_hand_and_are_never_used_again() {
    let shelf = Shelf::with_versions(1);
    shelf.write("7.safetensors", "good 7");
    assert_eq!(shelf.publish("good", Release::Live).unwrap(), 8);
    shelf.remove("8.safetensors");
    assert_eq!(shelf.publish("good", Release::Live).unwrap(), 9);
}

#[test]
fn a_broken_routing_is_neither_published_past_nor_overwritten() {
    let shelf = Shelf::with_versions(1);
    shelf.write("routing.toml", "pin = one");
    assert!(shelf.publish("good", Release::Live).is_err());
    assert!(shelf.apply(Action::Unpin {}).is_err());
    assert!(!shelf.path("2.safetensors").exists());
    assert_eq!(fs::read(shelf.path("routing.toml")).unwrap(), b"pin = one");
}
