use intent_model::Model;
use serde_json::json;

use crate::folder::{Folder, csv, field, three_intents};

#[test]
fn a_trained_model_answers_unseen_and_misspelt_queries() {
    let folder = Folder::new();
    folder.train("data.csv").assert_says(0, "single-label");
    let replies = folder.predict("", "time in lisbon\nWEATHERR in berlin\nplay some music\n");
    assert_eq!(field(&replies, "intent"), ["time", "weather", "music"]);

    let inspected = folder.succeed("inspect model");
    inspected.assert_prints("Labels 3: music, time, weather");
    inspected.assert_prints("Validation 9 rows, accuracy 100.00%, macro-F1 100.00%");
}

#[test]
fn every_preset_trains_and_is_served() {
    let folder = Folder::new();
    folder.write("rules.csv", "pattern,label\nrain,weather\n");
    folder.write("valid.csv", "text,label\nrain in bern,weather\n");
    let presets = intent_trainer::Architecture::preset_names();
    let flags =
        "--rules rules.csv --epochs 1 --threads 1 --valid valid.csv --test valid.csv --json";
    let trials =
        folder.succeed(&format!("sweep data.csv --arch {} {flags}", presets.join(","))).json();
    assert_eq!(json!(field(trials.as_array().unwrap(), "architecture")), json!(presets));
}

#[test]
fn a_seed_reproduces_the_file_and_another_seed_does_not() {
    let folder = Folder::new();
    let file = |seed| {
        folder.succeed(&format!(
            "train data.csv --epochs 2 --threads 2 --device cpu --seed {seed} --out model"
        ));
        folder.read("model")
    };
    let first = file(5);
    assert!(first == file(5) && first != file(6));
}

#[test]
fn the_same_rows_in_other_forms_give_the_same_file() {
    let folder = Folder::new();
    folder.train("data.csv");
    let expected = folder.read("model");
    let form = |line: fn(&str, &str) -> String| -> String {
        three_intents().iter().map(|(text, label)| line(text, label)).collect()
    };

    let excel = form(|text, label| format!("{label} ;\"{text}\"\r\n"));
    folder.write("excel.csv", &format!("\u{feff}Export;\r\n;\r\nIntent;Query\r\n{excel}"));
    folder.write(
        "data.jsonl",
        &form(|text, label| format!("{}\n", json!({"utterance": text, "category": [label]}))),
    );
    for name in ["excel.csv", "data.jsonl"] {
        folder.train(name);
        assert!(folder.read("model") == expected, "{name}");
    }
    let fasttext = form(|text, label| format!("__label__{label} {text}\n"));
    folder.pipe("train - --arch small.toml --threads 1 --out piped", fasttext.as_bytes());
    assert!(folder.read("piped") == expected);
}

#[test]
fn a_word_in_only_one_row_and_a_long_number_stay_out_of_the_file() {
    let folder = Folder::new();
    let mut rows = three_intents();
    rows.push(("time to call zebediah zebediah".into(), "time"));
    rows.extend(["time for 5550123456", "clock of 5550123456"].map(|text| (text.into(), "time")));
    folder.write("private.csv", &csv(&rows));
    folder.train("private.csv");
    let file = String::from_utf8_lossy(&folder.read("model")).into_owned();
    assert!(file.contains("paris"));
    assert!(
        !file.contains("5550123456")
            && !file.contains("zebediah")
            && !file.contains("time in paris")
    );
}

#[test]
fn in_larger_data_a_rare_word_s_ngrams_stay_out_too() {
    let folder = Folder::new();
    let mut rows = Vec::from_iter(three_intents().into_iter().cycle().take(2000));
    rows.push(("time with zebulqux".into(), "time"));
    folder.write("log.csv", &csv(&rows));
    folder.train("log.csv --valid data.csv --epochs 1");
    let model = Model::read(&folder.path("model")).unwrap();
    let ngrams_of = |word| {
        let mut rows = Vec::new();
        model.encoder().vocabulary().char_ngram_rows(word, Default::default(), &mut rows);
        rows.len()
    };
    assert_eq!((ngrams_of("zebulqux"), ngrams_of("rain")), (0, 7));
}

#[test]
fn a_closed_standard_error_does_not_cost_the_model() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command("train data.csv --arch small.toml --epochs 1 --out model");
    assert!(command.stderr(writer).status().unwrap().success() && folder.path("model").exists());
}

#[test]
fn training_stops_once_validation_no_longer_improves() {
    let folder = Folder::new();
    // Every label is wrong, so learning only makes it worse.
    folder.write(
        "valid.csv",
        "text,label\ntime in bern,music\nweather in bern,time\nplay songs,weather\n",
    );
    folder.succeed(
        "train data.csv --valid valid.csv --arch bag --epochs 40 --learning-rate 0.05 --out model",
    );
    let epochs = Model::read(&folder.path("model")).unwrap().manifest().training.epochs.len();
    assert!((6..20).contains(&epochs), "{epochs}");
}

#[test]
fn small_data_is_fitted_again_on_every_row_and_tiny_data_is_not_split() {
    let folder = Folder::new();
    folder.train("data.csv").assert_says(0, "again on all of it");
    folder.succeed("inspect model").assert_prints("Training 90 rows, seed 0, epoch 12 of 12 kept");

    folder.write("tiny.csv", "text,label\nrain today,weather\nplay a song,music\n");
    folder
        .succeed("train tiny.csv --epochs 100 --threads 1 --out model")
        .assert_says(0, "not validated");
    assert_eq!(
        field(&folder.predict("", "rain today\nplay a song"), "intent"),
        ["weather", "music"]
    );
}

#[test]
fn divergence_is_an_error_and_leaves_the_old_model_alone() {
    let folder = Folder::new();
    folder.write("model", "the old model");
    folder
        .run("train data.csv --arch small.toml --learning-rate 1000 --out model")
        .assert_says(1, "diverged");
    assert_eq!(folder.read("model"), b"the old model");
}

#[test]
fn mistakes_are_named_before_any_training() {
    let folder = Folder::new();
    folder.write("one.csv", "text,label\nrain,weather\nsun,weather\n");
    folder.write("cased.csv", "text,label\nsnow,Weather\n");
    folder.write("typo.toml", "[network]\nword_dimensions = 8\n");
    folder.write("flat.toml", "network.bag.word_ngrams = 1\ntraining.dropout = 1.5\n");
    let mistakes = [
        ("data.csv --out data.csv", "is also an input"),
        ("data.csv --out missing/model", "cannot write the model missing/model"),
        ("data.csv --out .", "not a regular file"),
        ("one.csv --out model", "needs at least two"),
        ("data.csv --valid cased.csv --out model", r#"such as "Weather", is in the training"#),
        ("data.csv --unlabelled one.csv --out model", "add --teacher auto"),
        ("data.csv --out model --arch cnn", "the presets are cnn-compact, lstm"),
        ("data.csv --out model --arch typo.toml", "unknown field `word_dimensions`"),
        ("data.csv --out model --arch flat.toml", "dropout must be"),
        ("data.csv --out model --arch rules", "needs --rules"),
        ("data.csv --out model --out-of-scope oos", r#""oos" is not a label"#),
        ("data.csv --out model --device cuda:99", "--device cpu"),
    ];
    for (arguments, cause) in mistakes {
        let outcome = folder.run(&format!("train {arguments}"));
        outcome.assert_says(1, cause);
        assert!(!outcome.stderr.contains("Epoch") && !folder.path("model").exists());
    }
}

#[test]
fn a_model_s_network_prints_as_a_file_that_trains_it_again() {
    let folder = Folder::new();
    folder.succeed("train data.csv --arch bilstm-2relu --epochs 1 --out model");
    folder.write("copy.toml", &folder.succeed("inspect model --network").stdout);
    folder.succeed("train data.csv --arch copy.toml --epochs 1 --out copy");
    let network =
        |model| folder.succeed(&format!("inspect {model} --json")).json()["network"].take();
    assert_eq!(network("model"), network("copy"));
}
