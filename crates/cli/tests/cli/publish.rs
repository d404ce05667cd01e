use std::process::Stdio;
use std::{fs, io};

use serde_json::json;

use crate::folder::{Folder, Outcome};

impl Folder {
    /// As [`Self::with_exam`], with `model` published as versions 1 to `count` of `search`.
    pub fn with_versions(count: usize) -> Self {
        let folder = Self::with_exam();
        for _ in 0..count {
            assert_eq!(folder.publish("model").status, 0);
        }
        folder
    }

    pub fn publish(&self, model_and_flags: &str) -> Outcome {
        self.run(&format!("publish {model_and_flags} --to models --name search"))
    }

    fn has_version(&self, version: u64) -> bool {
        self.path(&format!("models/search/{version}.safetensors")).exists()
    }
}

#[test]
fn a_published_model_is_the_next_version_byte_for_byte() {
    let folder = Folder::with_versions(1);
    let outcome = folder.publish("model");
    outcome.assert_says(0, "Published version 2 of search to models.");
    outcome.assert_prints("search 2 - - 1-2");
    assert_eq!(folder.read("models/search/2.safetensors"), folder.read("model"));
}

#[test]
fn publishers_at_once_each_get_a_version_of_their_own() {
    let folder = Folder::with_versions(0);
    folder.train_rules("other", "rain,music\n");
    let publishers = ["model", "other", "model", "other", "model", "other"].map(|model| {
        let mut command = folder.command(&format!("publish {model} --to models --name a --json"));
        (model, command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    });
    let mut versions = publishers.map(|(model, child)| {
        let version = Outcome::from(child.wait_with_output().unwrap()).json()["published"].take();
        assert_eq!(folder.read(&format!("models/a/{version}.safetensors")), folder.read(model));
        version.as_u64().unwrap()
    });
    versions.sort();
    assert_eq!(versions, [1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_damaged_or_huge_model_or_a_name_that_is_a_path_publishes_nothing() {
    let folder = Folder::with_versions(0);
    let mut bytes = folder.read("model");
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(folder.path("damaged"), bytes).unwrap();
    folder.publish("damaged").assert_says(1, "refusing the model damaged: its checksum");
    fs::File::create(folder.path("sparse")).unwrap().set_len(5 << 30).unwrap();
    folder.publish("sparse").assert_says(1, "it is over 4096 MiB");
    folder.publish("absent").assert_says(1, "cannot read the model absent");
    folder.run("publish model --to models --name ../a").assert_says(2, "a model's name is");
    folder.publish("model --canary 5 --hold").assert_says(2, "cannot be used with");
    folder.publish("model --max-loss 1%").assert_says(2, "--gate");
    assert!(!folder.path("models").exists());
}

#[test]
fn the_gate_refuses_a_worse_model_and_shows_what_flipped() {
    let folder = Folder::with_versions(0);
    folder.train_rules("better", "purple,music\nrain,weather\nsong,music\n");
    folder.publish("model --gate test.csv").assert_says(0, "nothing to compare with");
    folder.publish("model --gate test.csv").assert_says(0, "Broken: 0");
    folder.publish("better --gate test.csv").assert_says(0, "Fixed: 1");

    let refusal = folder.publish("model --gate test.csv");
    refusal.assert_says(3, "Broken: 1\n  purple rain\n      music -> weather, expected music");
    refusal.assert_says(3, "Accuracy fell by 25.000 points");
    assert!(!folder.has_version(4));
    folder.publish("model --gate test.csv --max-loss 27%").assert_says(0, "Published version 4");
}

#[test]
fn the_gate_compares_with_the_live_version_and_not_the_newest() {
    let folder = Folder::with_versions(1);
    folder.train_rules("better", "purple,music\nrain,weather\nsong,music\n");
    assert_eq!(folder.publish("better --hold").status, 0);
    folder.publish("model --gate test.csv").assert_says(0, "Against the live version 1");
}

#[test]
fn a_gate_that_cannot_compare_does_not_let_a_model_through() {
    let folder = Folder::with_versions(1);
    folder.publish("model --gate absent.csv").assert_says(1, "absent.csv");
    folder.write("models/search/1.safetensors", "spoilt");
    folder.publish("model --gate test.csv").assert_says(1, "no version of search loads");
    assert!(!folder.has_version(2));
}

#[test]
fn dropping_a_live_label_needs_a_flag_and_adding_one_does_not() {
    let folder = Folder::with_versions(1);
    folder.write("train.csv", "text,label\nrain,weather\nsong,music\nnoon,time\n");
    folder.train_rules("wider", "noon,time\n");
    assert_eq!(folder.publish("wider").status, 0);

    let refusal = folder.publish("model");
    refusal.assert_says(1, r#"["time"]. To drop them, add --allow-label-change"#);
    assert!(!folder.has_version(3));
    folder.publish("model --allow-label-change").assert_prints("search 3 - - 1-3");
}

#[test]
fn a_canary_a_shadow_and_a_held_version_leave_the_live_one_live() {
    let folder = Folder::with_versions(1);
    folder.publish("model --canary 2.5").assert_prints("search 1 (pinned) 2 (2.5%) - 1-2");
    folder.publish("model --shadow").assert_prints("search 1 (pinned) 2 (2.5%) 3 1-3");
    folder.publish("model --hold").assert_says(0, "Version 1 stays live.");

    let outcome = folder.publish("model --canary 10% --json");
    outcome.assert_says(0, "The trial of version 2 has ended.");
    let expected = json!({
        "published": 5, "model": "search", "live": 1, "pin": 1, "shadow": 3, "refused": {},
        "canary": {"version": 5, "percent": 10.0}, "versions": [1, 2, 3, 4, 5],
    });
    assert_eq!(outcome.json(), expected);
}

#[test]
fn publishing_after_a_rollback_says_that_the_pin_holds_and_how_to_move_it() {
    let folder = Folder::with_versions(2);
    folder.succeed("rollout rollback --in models");
    let outcome = folder.publish("model");
    outcome.assert_says(0, "the pin on version 1 still holds, so version 3 gets no traffic");
    let (_, advice) = outcome.stderr.rsplit_once("  intent ").unwrap();
    folder.succeed(advice).assert_prints("search 3 (pinned) - - 1-3");
}

#[test]
fn only_the_first_version_of_a_second_model_warns_of_requests_that_name_none() {
    let folder = Folder::with_versions(0);
    let warnings = ["search", "serch", "serch"].map(|name| {
        let outcome = folder.succeed(&format!("publish model --to models --name {name}"));
        outcome.stderr.contains("--default-model")
    });
    assert_eq!(warnings, [false, true, false]);
}

#[test]
fn a_closed_pipe_does_not_make_a_publication_look_failed() {
    let folder = Folder::with_versions(0);
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command("publish model --to models --name search");
    assert!(command.stdout(writer).output().unwrap().status.success());
    assert!(folder.has_version(1));
}
