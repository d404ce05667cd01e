//! Accuracy on public data, with default flags.

use std::os::unix::fs::symlink;
use std::path::Path;

use crate::folder::Folder;

pub fn folder_with_data() -> Folder {
    let (folder, root) = (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    symlink(root.join("../shared/data"), folder.path("data")).unwrap();
    symlink(root.join("models"), folder.path("models")).unwrap();
    folder
}

fn figure(folder: &Folder, model_and_data: &str, name: &str) -> f64 {
    folder.succeed(&format!("eval {model_and_data} --json")).json()[name].as_f64().unwrap()
}

#[test]
#[ignore = "needs ../shared/data"]
fn clinc150_reaches_its_target_with_nothing_pretrained() {
    let folder = folder_with_data();
    folder.succeed(
        "train data/clinc150/train.tsv --valid data/clinc150/valid.tsv --teacher none --out model",
    );
    let accuracy = figure(&folder, "model data/clinc150/test.tsv", "accuracy");
    assert!(accuracy >= 0.928, "{accuracy}");
}

#[test]
#[ignore = "needs ../shared/data, and downloads from huggingface.co"]
fn ten_examples_a_label_and_the_default_teacher_give_a_model_that_knows_what_it_does_not_know() {
    let folder = folder_with_data();
    let rows_of = |file: &str| {
        let text = String::from_utf8(folder.read(&format!("data/clinc150/{file}"))).unwrap();
        Vec::from_iter(text.lines().skip(1).map(|line| format!("{line}\n")))
    };
    // Both files are in blocks of one label.
    let every_tenth_label = |file, block, kept| {
        let rows = rows_of(file);
        let rows = rows.chunks(block).step_by(10).flat_map(|rows| &rows[..kept]).cloned();
        String::from_iter(["text\tlabel\n".to_owned()].into_iter().chain(rows))
    };
    folder.write("few.tsv", &every_tenth_label("train.tsv", 100, 10));
    folder.write("valid.tsv", &every_tenth_label("valid.tsv", 20, 20));

    folder.succeed("train few.tsv --teacher none --out alone");
    folder.succeed("train few.tsv --teacher auto --out model");
    let [alone, taught] =
        ["alone", "model"].map(|model| figure(&folder, &format!("{model} valid.tsv"), "accuracy"));
    assert!(taught > alone + 0.03, "{taught} against {alone}");

    let refused = |queries: Vec<String>| {
        let replies = folder.predict("", &queries.join("\n"));
        replies.iter().filter(|reply| reply["intent"].is_null()).count() * 100 / replies.len()
    };
    let unknown = rows_of("oos_valid.tsv").into_iter().map(|row| row.replace("\toos\n", ""));
    let unknown = refused(unknown.collect());
    let letters = |seed: u64| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes();
    let word = |seed| String::from_iter(letters(seed).map(|byte| char::from(b'a' + byte % 26)));
    let gibberish = refused((1..=200).map(word).collect());
    assert!(unknown >= 70 && gibberish >= 95, "{unknown}% and {gibberish}%");
}

#[test]
#[ignore = "needs ../shared/data"]
fn nlupp_banking_is_multi_label_with_no_flag_and_keeps_its_accuracy() {
    let folder = folder_with_data();
    folder.succeed("train data/nlupp-banking/train.tsv --out model").assert_says(0, "multi-label");
    let micro_f1 = figure(&folder, "model data/nlupp-banking/test.tsv", "micro_f1");
    // On 209 rows, another CPU's rounding can move this by a point.
    assert!(micro_f1 > 0.87, "{micro_f1}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn banking77_as_published_gives_the_same_model_as_its_clean_copy() {
    let folder = folder_with_data();
    folder.succeed("train data/banking77/raw/train.csv --arch ngram-lr --epochs 2 --out raw");
    folder.succeed("train data/banking77/train.tsv --arch ngram-lr --epochs 2 --out clean");
    assert!(folder.read("raw") == folder.read("clean"));
    let figures = |arguments| folder.succeed(arguments).json();
    assert_eq!(
        figures("eval raw data/banking77/raw/test.csv --json"),
        figures("eval clean data/banking77/test.tsv --json")
    );
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_bundled_model_knows_real_web_searches() {
    let accuracy = figure(
        &folder_with_data(),
        "models/search.safetensors data/web-search/valid.tsv",
        "accuracy",
    );
    assert!(accuracy >= 0.88, "{accuracy}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_tagger_gets_nine_in_ten_english_parts_of_speech() {
    let corpus = "data/ud-english-ewt/dev.conllu --test data/ud-english-ewt/test.conllu";
    let printed = folder_with_data().succeed(&format!("tagger {corpus} --out tagger.json")).stdout;
    let percent: f64 =
        printed.trim().trim_start_matches("Accuracy: ").trim_end_matches('%').parse().unwrap();
    assert!(percent >= 90.0, "{percent}");
}
