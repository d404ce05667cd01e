//! Several labels a query, two levels, out-of-scope labels and rules.

use serde_json::{Value, json};

use crate::folder::{Folder, csv, field, three_intents};

#[test]
fn rows_with_several_labels_give_a_multi_label_model_with_no_flag() {
    let folder = Folder::new();
    let mut rows = three_intents();
    for place in ["paris", "rome", "oslo", "lima", "cairo", "tokyo"] {
        rows.push((format!("time and weather in {place}"), "time|weather"));
        rows.push((format!("play music and rain forecast for {place}"), "music|weather"));
        rows.push((format!("hello from {place}"), ""));
    }
    folder.write("several.csv", &csv(&rows));
    folder.train("several.csv --epochs 30").assert_says(0, "multi-label");

    let mut replies = folder.predict("--top-k 1", "time and weather in delhi\nhello from delhi\n");
    replies[0]["labels"].as_array_mut().unwrap().sort_by_key(Value::to_string);
    assert_eq!(field(&replies, "labels"), [&json!(["time", "weather"]), &json!([])]);
}

#[test]
fn one_odd_row_never_switches_the_mode_silently() {
    let folder = Folder::new();
    folder.write("gap.csv", &(csv(&three_intents()) + "hello,\n"));
    folder.run("train gap.csv --out model").assert_says(1, "line 92");
    folder.run("train data.csv --valid gap.csv --out model").assert_says(1, "line 92");
    folder.train("gap.csv --skip-unlabelled").assert_says(0, "single-label");
    folder.train("gap.csv --multi-label").assert_says(0, "multi-label");
}

#[test]
fn the_out_of_scope_label_gives_null_and_a_stored_threshold_gives_unsure() {
    let folder = Folder::new();
    folder.train("data.csv --out-of-scope music --threshold 1");
    assert_eq!(
        field(&folder.predict("", "play songs\ntime in rome"), "reason"),
        ["out_of_scope", "unsure"]
    );
    assert_eq!(folder.predict("--threshold 0.5", "time in rome")[0]["intent"], "time");
}

#[test]
fn a_taxonomy_adds_parents_and_takes_in_rare_labels() {
    let folder = Folder::new();
    folder.write("more.csv", "text,label\npodcast episode one,podcast\nnext podcast episode,podcast\npodcast episode,podcast\n");
    folder.write("taxonomy.csv", "intent,parent\ntime,facts\nweather,facts\nmusic,media\n");
    folder
        .run("train data.csv more.csv --taxonomy taxonomy.csv --out model")
        .assert_says(1, "podcast");

    folder.write(
        "taxonomy.csv",
        "intent,parent\ntime,facts\nweather,facts\nmusic,media\npodcast,media\n",
    );
    folder.train("data.csv more.csv --taxonomy taxonomy.csv --merge-below 5 --epochs 30");
    let replies = folder.predict("", "time in rome\npodcast episode");
    assert_eq!(field(&replies, "intent"), ["time", "media"]);
    assert_eq!(field(&replies, "parent"), ["facts", "media"]);

    folder.write("test.csv", "text,label\npodcast episode,podcast\ntime in rome,weather\n");
    let figures = folder.succeed("eval model test.csv --json").json();
    assert_eq!((&figures["accuracy"], &figures["parents"]["accuracy"]), (&json!(0.5), &json!(1.0)));
}

#[test]
fn a_rule_is_a_feature_unless_it_forces() {
    let folder = Folder::new();
    folder.write(
        "rules.csv",
        "pattern,label,force\n^time in rome$,music,yes\nrain|weather|drizzle,weather,no\n",
    );
    folder.write("bag.toml", "network.bag.word_ngrams = 1\ntraining.table_learning_rate = 1.0\n");
    folder.succeed("train data.csv --arch bag.toml --rules rules.csv --out model");
    // Only the rule knows the word "drizzle".
    let replies = folder.predict("", "Time in Rome\ntime in rome now\ndrizzle");
    assert_eq!(field(&replies, "intent"), ["music", "time", "weather"]);
    assert_eq!(field(&replies, "reason"), ["rule", "model", "model"]);

    folder.train("data.csv --rules rules.csv --force-rules");
    assert_eq!(folder.predict("", "drizzle")[0]["reason"], "rule");
}

#[test]
fn a_bad_rule_is_named_by_its_line() {
    let folder = Folder::new();
    for (rule, cause) in [
        ("rain(,weather", "line 3 is not a usable pattern"),
        ("rain|,weather", "would match every query"),
        ("rain,wether", "on line 3 of the rules"),
        ("rain,wether", r#"such as "weather""#),
    ] {
        folder.write("rules.csv", &format!("pattern,label\nsong,music\n{rule}\n"));
        folder.run("train data.csv --rules rules.csv --out model").assert_says(1, cause);
    }
}

#[test]
fn rows_skipped_in_a_lexicon_a_taxonomy_or_rules_are_warned_of() {
    let folder = Folder::new();
    let tables = [
        ("lexicon", "term,type\nparis,city\n"),
        ("taxonomy", "intent,parent\nmusic,media\ntime,facts\nweather,facts\n"),
        ("rules", "pattern,label\nrain,weather\n"),
    ];
    let flags = tables.map(|(kind, table)| {
        folder.write(&format!("{kind}.csv"), &format!("Exported on Monday\n{table}"));
        format!("--{kind} {kind}.csv")
    });
    let outcome = folder.train(&format!("data.csv --epochs 1 {}", flags.join(" ")));
    for (kind, _) in tables {
        outcome.assert_says(0, &format!("warning: {kind}.csv: skipped 1 row above the header"));
    }
}
