//! `--arch transformer`, on a tiny teacher with random weights.

use std::collections::BTreeSet;

use intent_model::Model;
use intent_teacher::write_random_teacher;
use serde_json::json;

use crate::folder::{Folder, Outcome, csv, field, three_intents};

fn train(folder: &Folder, data_and_flags: &str) -> Outcome {
    let rows = three_intents();
    let words = rows.iter().flat_map(|(text, _)| text.split(' ')).chain(["and"]);
    let words = Vec::from_iter(BTreeSet::from_iter(words));
    write_random_teacher(&folder.path("teacher"), &words, 1).unwrap();
    let flags = "--arch transformer --teacher teacher --threads 1 --out model";
    folder.run(&format!("train {data_and_flags} {flags}"))
}

#[test]
fn the_fine_tuned_teacher_is_one_file_that_every_command_takes() {
    let folder = Folder::new();
    let long = format!("{}time,time\n", "zq ".repeat(100));
    folder.write("valid.csv", &(csv(&three_intents()) + &long));
    train(&folder, "data.csv --valid valid.csv").assert_says(0, "Leaving out 1 validation rows");
    std::fs::remove_dir_all(folder.path("teacher")).unwrap();

    let replies =
        folder.predict("--threads 1", "ＴＩＭＥ in rome\n\nwill it rain in oslo\nplay songs");
    assert_eq!(json!(field(&replies, "intent")), json!(["time", null, "weather", "music"]));
    assert_eq!(
        folder.succeed("eval model data.csv --json --report r.html").json()["accuracy"],
        1.0
    );
    folder.succeed("train data.csv --arch small.toml --threads 1 --out small");
    folder.succeed("compare small model data.csv --max-loss 0");

    folder.succeed("publish model --to repository --name big");

    let described = folder.succeed("inspect model");
    described.assert_prints("Encoder 2 layers of width 32, with 4 heads");
    described.assert_prints("Validation 90 rows, accuracy 100.00%, macro-F1 100.00%");
    let manifest = folder.succeed("inspect model --json").json();
    assert_eq!(manifest["network"]["transformer"]["layers"], 2);
    assert_eq!(manifest["probes"].as_array().unwrap().len(), 4);
    assert_ne!(manifest["calibration"]["temperature"], 1.0);
    folder.run("inspect model --network").assert_says(1, "--arch transformer");

    let without_libtorch = Model::read(&folder.path("model")).err().unwrap().to_string();
    assert!(without_libtorch.contains("make build"), "{without_libtorch}");
}

#[test]
fn a_query_with_too_many_word_pieces_is_refused_alone_and_never_cut() {
    let folder = Folder::new();
    train(&folder, "data.csv --epochs 1").assert_says(0, "for 2 steps");
    // The limit of 128 includes two special pieces, and an unknown word is spelt out.
    let queries = format!("{0}\n{0} a\ntime in rome", "zq ".repeat(63));
    let outcome = folder.pipe("predict model --threads 1", queries.as_bytes());
    let lines = outcome.json_lines();
    assert_eq!(json!(field(&lines, "code")), json!([null, "too_many_tokens", null]));
    assert_eq!(
        lines[1]["error"],
        "the query has 129 word pieces, and this transformer's limit is 128; shorten it"
    );
}

#[test]
fn taxonomies_forcing_rules_thresholds_and_explanations_work() {
    let folder = Folder::new();
    folder.write("parents.csv", "intent,parent\nmusic,fun\ntime,facts\nweather,facts\n");
    folder.write("rules.csv", "pattern,label\npurple rain,music\n");
    let flags = "data.csv --taxonomy parents.csv --rules rules.csv";
    train(&folder, flags).assert_says(1, "--force-rules");
    train(&folder, &format!("{flags} --force-rules --threshold 0.4")).assert_says(0, "Wrote");

    let replies = folder.predict("--explain --threads 1", "weather in rome\nwill it Purple Rain");
    assert_eq!(field(&replies, "parent"), ["facts", "fun"]);
    assert_eq!(field(&replies, "reason"), ["model", "rule"]);
    let weight = |token: usize| replies[0]["tokens"][token]["weight"].as_f64().unwrap();
    assert!(weight(0) > weight(1).max(weight(2)), "{}", replies[0]);
    assert_eq!(folder.predict("--threshold 1 --threads 1", "in rome")[0]["reason"], "unsure");
}

#[test]
fn a_query_may_have_several_labels() {
    let folder = Folder::new();
    let mut rows = three_intents();
    let both = rows.iter().filter(|row| row.1 == "time");
    rows.extend(Vec::from_iter(both.map(|row| (format!("weather and {}", row.0), "time|weather"))));
    folder.write("several.csv", &csv(&rows));
    train(&folder, "several.csv").assert_says(0, "multi-label");
    let replies = folder.predict("--threads 1", "weather and time in rome\nplay songs from rome");
    let counts = replies.iter().map(|reply| reply["labels"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(counts), [2, 1]);
}

#[test]
fn flags_that_cannot_apply_are_named() {
    let folder = Folder::new();
    for flag in
        ["--vectors v", "--lexicon l", "--no-char-ngrams", "--unlabelled u", "--batch-size 8"]
    {
        let name = flag.split(' ').next().unwrap();
        train(&folder, &format!("data.csv {flag}"))
            .assert_says(1, &format!("{name} does not apply"));
    }
    folder
        .run("train data.csv --arch transformer --teacher none --out model")
        .assert_says(1, "--teacher auto");
    folder.run("sweep data.csv --arch bag,transformer").assert_says(1, "only `intent train`");
}
