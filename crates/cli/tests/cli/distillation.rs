//! Learning from a tiny teacher with random weights.

use intent_model::Model;
use intent_teacher::{ENGLISH_TEACHER, MULTILINGUAL_TEACHER, write_random_teacher};

use crate::folder::{Folder, Outcome, csv, field, three_intents};

pub fn folder_with_teacher() -> Folder {
    let folder = Folder::new();
    let rows = three_intents();
    let words = rows.iter().flat_map(|(text, _)| text.split(' ')).chain(["blizzard", "and"]);
    let words = Vec::from_iter(std::collections::BTreeSet::from_iter(words));
    std::fs::create_dir(folder.path("teacher")).unwrap();
    write_random_teacher(&folder.path("teacher"), &words, 1).unwrap();
    folder
}

#[test]
fn a_student_learns_the_labels_and_the_teacher_s_words_and_a_seed_repeats_it() {
    let folder = folder_with_teacher();
    // A query that was labelled from the log is still only one query.
    folder.write("own.csv", "text,label\nplay obadiah,music\n");
    folder.write("log.txt", "time in lisbon\n\nweather in lisbon\ncall zebediah\nPlay Obadiah\n");
    let flags = "data.csv own.csv --teacher teacher --unlabelled log.txt --epochs 2";
    let outcome = folder.train(flags);
    outcome.assert_says(0, "Read 4 unlabelled queries from log.txt.");
    outcome.assert_says(0, "The teacher is teacher.");
    let replies = folder.predict("", "time in rome\nwill it rian in oslo\nplay songs");
    assert_eq!(field(&replies, "intent"), ["time", "weather", "music"]);

    let model = Model::read(&folder.path("model")).unwrap();
    let has_row = |word| model.encoder().vocabulary().word_row(word).is_some();
    assert_eq!(["blizzard", "lisbon"].map(has_row), [true; 2]);
    assert_eq!(["zebediah", "obadiah"].map(has_row), [false; 2]);

    let first = folder.read("model");
    folder.train(flags);
    assert!(folder.read("model") == first);
}

#[test]
fn several_labels_a_query_can_be_taught() {
    let folder = folder_with_teacher();
    let mut rows = three_intents();
    rows.extend("paris rome oslo lima cairo tokyo delhi quito accra hanoi".split(' ').flat_map(
        |place| {
            ["time and weather in", "weather and time in"]
                .map(|opening| (format!("{opening} {place}"), "time|weather"))
        },
    ));
    folder.write("several.csv", &csv(&rows));
    folder.train("several.csv --teacher teacher --epochs 3");
    let replies = folder.predict("", "time and weather in rome\nplay songs from rome");
    let counts =
        Vec::from_iter(replies.iter().map(|reply| reply["labels"].as_array().unwrap().len()));
    assert_eq!((counts, &replies[1]["intent"]), (vec![2, 1], &"music".into()));
}

#[test]
fn networks_with_frozen_random_or_no_word_vectors_can_be_taught() {
    let flags =
        "--arch bilstm-fixed,cnn-rand,ngram-lr --teacher teacher --epochs 2 --threads 1 --json";
    let outcome = folder_with_teacher().run(&format!("sweep data.csv {flags}"));
    outcome.assert_says(0, "The teacher works afresh for each of the 3 architectures");
    for trial in outcome.json().as_array().unwrap() {
        assert!(trial["accuracy"].as_f64().unwrap() > 0.8, "{}", trial["architecture"]);
    }
}

/// With no teacher in the environment or the cache, and no way to download one.
fn train_offline(folder: &Folder, data_and_flags: &str) -> Outcome {
    let mut command = folder.command(&format!("train {data_and_flags} --epochs 1 --out model"));
    command.env_clear().env("HF_HUB_OFFLINE", "1").env("HF_HOME", folder.path("cache"));
    command.output().unwrap().into()
}

#[test]
fn a_teacher_for_the_data_s_language_is_the_default_and_offline_the_error_names_the_ways_out() {
    let folder = Folder::new();
    let english = train_offline(&folder, "data.csv");
    for words in [&format!("The teacher is {ENGLISH_TEACHER}."), "--teacher none", "folder"] {
        english.assert_says(1, words);
    }
    folder.write("german.csv", "text,label\nwie spät ist es,time\nwird es regnen,weather\n");
    train_offline(&folder, "german.csv").assert_says(1, MULTILINGUAL_TEACHER);
}

#[test]
fn what_cannot_succeed_is_refused_before_the_teacher_is_fetched() {
    let folder = Folder::new();
    for arch in ["bag", "transformer"] {
        train_offline(&folder, &format!("data.csv --arch {arch} --precision 0.9"))
            .assert_says(1, "at least 20 validation rows");
    }
    folder.write("log.txt", &format!("\n{}\n", "long ".repeat(2000)));
    let outcome = train_offline(&folder, "data.csv --unlabelled log.txt");
    outcome.assert_says(1, "over 8192 bytes are left out (1)");
    outcome.assert_says(1, "log.txt has no queries");
}

#[test]
fn word_vectors_and_rules_alone_need_no_teacher() {
    let folder = Folder::new();
    folder.write("vectors.txt", "time 1 0 0\nweather 0 1 0\nplay 0 0 1\n");
    folder.write("rules.csv", "pattern,label\nrain,weather\n");
    for flags in ["--vectors vectors.txt", "--arch rules --rules rules.csv"] {
        train_offline(&folder, &format!("data.csv --threads 1 {flags}")).assert_says(0, "Wrote");
    }
}
