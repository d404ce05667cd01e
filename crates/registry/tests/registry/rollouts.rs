use std::{fs, thread};

use intent_registry::{Action, Release};

use crate::shelf::{Shelf, version};

fn live_after(shelf: &Shelf, action: Action) -> u64 {
    shelf.apply(action).unwrap().live.unwrap().get()
}

#[test]
fn a_rollback_holds_through_a_restart_and_later_versions() {
    let shelf = Shelf::with_versions(2);
    assert_eq!(live_after(&shelf, Action::Rollback {}), 1);
    shelf.publish("good 3", Release::Live).unwrap();
    assert_eq!(shelf.replica().live().0, 1);
    assert_eq!(live_after(&shelf, Action::Unpin {}), 3);
}

#[test]
fn a_rollback_stops_a_canary_and_never_returns_to_one_that_failed() {
    let shelf = Shelf::with_versions(1);
    shelf.publish("good 2", Release::Canary("5".parse().unwrap())).unwrap();
    let status = shelf.apply(Action::Rollback {}).unwrap();
    assert_eq!((status.live, status.canary), (Some(version(1)), None));

    shelf.publish("good 3", Release::Hold).unwrap();
    assert_eq!(live_after(&shelf, Action::Promote {}), 3);
    assert_eq!(live_after(&shelf, Action::Rollback {}), 1);
}

#[test]
fn a_rollback_returns_to_the_old_version_that_was_kept_as_the_shadow() {
    let shelf = Shelf::with_versions(3);
    shelf.apply(Action::Shadow { version: version(2) }).unwrap();
    assert_eq!(live_after(&shelf, Action::Rollback {}), 2);
    assert_eq!(live_after(&shelf, Action::Promote {}), 3);
}

#[test]
fn a_rollback_skips_a_trial_that_a_version_jumped_over_with_no_pin() {
    let shelf = Shelf::with_versions(1);
    shelf.publish("good 2", Release::Shadow).unwrap();
    shelf.apply(Action::Unpin {}).unwrap();
    shelf.publish("good 3", Release::Live).unwrap();
    assert_eq!(live_after(&shelf, Action::StopShadow {}), 3);
    assert_eq!(live_after(&shelf, Action::Rollback {}), 1);
}

#[test]
fn a_rollback_skips_a_version_that_does_not_load() {
    let shelf = Shelf::with_versions(3);
    shelf.write("2.safetensors", "bad");
    assert_eq!(live_after(&shelf, Action::Rollback {}), 1);
}

#[test]
fn a_folder_or_a_huge_file_in_a_versions_place_blocks_no_action() {
    let shelf = Shelf::with_versions(2);
    fs::create_dir(shelf.path("3.safetensors")).unwrap();
    fs::File::create(shelf.path("4.safetensors")).unwrap().set_len(5 << 30).unwrap();
    let reasons = Vec::from_iter(shelf.status().refused.into_values());
    assert_eq!(reasons, ["it is not a regular file", "it is over 4096 MiB"]);
    assert_eq!(live_after(&shelf, Action::Rollback {}), 1);
}

#[test]
fn stopping_a_trial_written_by_hand_does_not_make_it_live() {
    let shelf = Shelf::with_versions(2);
    shelf.write("routing.toml", "shadow = 2");
    assert_eq!(live_after(&shelf, Action::StopShadow {}), 1);
    shelf.write("routing.toml", "canary = { version = 2, percent = 1 }");
    assert_eq!(live_after(&shelf, Action::StopCanary {}), 1);
}

#[test]
fn an_action_that_makes_no_sense_says_why_and_writes_nothing() {
    let shelf = Shelf::with_versions(2);
    shelf.write("1.safetensors", "bad");
    let refusals = [
        (Action::Pin { version: version(9) }, "search has no version 9"),
        (Action::Pin { version: version(1) }, "version 1 of search does not load: it is not good"),
        (Action::Shadow { version: version(2) }, "search has version 2 live"),
        (Action::Promote {}, "search has no canary, no shadow and no newer version"),
        (Action::Rollback {}, "search has no version before 2"),
        (Action::StopCanary {}, "search has no canary"),
    ];
    for (action, expected) in refusals {
        let error = shelf.apply(action).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    assert!(!shelf.path("routing.toml").exists());
}

#[test]
fn changes_at_once_all_take_effect() {
    let shelf = Shelf::with_versions(13);
    thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| shelf.apply(Action::Rollback {}).unwrap());
        }
    });
    assert_eq!(shelf.status().pin, Some(version(1)));
}

#[test]
fn an_action_in_json_takes_no_stray_field() {
    let parse = serde_json::from_str::<Action>;
    let canary = Action::Canary { version: version(2), percent: "10".parse().unwrap() };
    assert_eq!(parse(r#"{"action": "canary", "version": 2, "percent": 10}"#).unwrap(), canary);
    assert!(parse(r#"{"action": "rollback", "version": 2}"#).is_err());
}
