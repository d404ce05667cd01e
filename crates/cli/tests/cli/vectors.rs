use serde_json::Value;

use crate::folder::{Folder, three_intents};

const PLACES: &str = "paris rome oslo lima cairo tokyo delhi quito accra hanoi";
const QUICKLY: &str = "--dimension 16 --sample 0 --epochs 20 --threads 1";

/// Has `log.txt`, in capitals.
fn folder_with_log() -> Folder {
    let folder = Folder::new();
    let lines = three_intents().into_iter().map(|(query, _)| query.to_uppercase() + "?\n");
    folder.write("log.txt", &String::from_iter(lines).repeat(5));
    folder
}

fn words_of(folder: &Folder, name: &str) -> Vec<String> {
    let text = String::from_utf8(folder.read(name)).unwrap();
    text.lines().skip(1).map(|line| line.split(' ').next().unwrap().into()).collect()
}

fn nearest(answer: &Value) -> Vec<&str> {
    let rows = answer["neighbours"].as_array().unwrap();
    rows.iter().map(|row| row["word"].as_str().unwrap()).collect()
}

#[test]
fn both_forms_hold_the_same_vectors_and_a_place_is_near_places() {
    let folder = folder_with_log();
    let [text, binary] = ["words.vec", "words.bin"].map(|name| {
        folder.succeed(&format!("vectors train log.txt --out {name} {QUICKLY}"));
        folder.succeed(&format!("vectors neighbours {name} Paris --top 5 --json")).json()
    });
    assert_eq!(text, binary);
    assert!(folder.read("words.bin").len() * 2 < folder.read("words.vec").len());
    assert_eq!(nearest(&text).len(), 5);
    assert!(nearest(&text).iter().all(|word| PLACES.split(' ').any(|place| place == *word)));
}

#[test]
fn a_plot_shows_that_training_moves_words_unless_they_are_frozen() {
    let folder = folder_with_log();
    folder.succeed(&format!("vectors train log.txt --out words.vec {QUICKLY}"));
    let within_before_and_after = |flags: &str| {
        folder.train(&format!("data.csv --vectors words.vec --no-char-ngrams {flags}"));
        let plot =
            "vectors plot words.vec model --words time,clock --words rain,weather --out p.html";
        let printed = folder.succeed(plot).stdout;
        let rows = printed.lines().filter(|line| line.starts_with("time, clock"));
        Vec::from_iter(
            rows.map(|row| row.split_whitespace().nth(2).unwrap().parse::<f32>().unwrap()),
        )
    };
    let frozen = within_before_and_after("--freeze-vectors");
    assert!((frozen[0] - frozen[1]).abs() < 0.02, "{frozen:?}");
    let tuned = within_before_and_after("");
    assert!((tuned[0] - tuned[1]).abs() > 0.02, "{tuned:?}");
}

#[test]
fn neighbours_are_ranked_by_cosine_and_an_unknown_word_is_named() {
    let folder = Folder::new();
    folder.write("glove.txt", "cat 1 0\nnothing 0 0\nlion 30 40\nkitten 4 3\nrock -1 0\n");
    let outcome = folder.run("vectors neighbours glove.txt dog CAT --top 99");
    let printed = Vec::from_iter(outcome.stdout.split_whitespace()).join(" ");
    assert_eq!(printed, "Near cat Cosine kitten 0.800 lion 0.600 nothing 0.000 rock -1.000");
    outcome.assert_says(1, r#"glove.txt has no vector for "dog""#);
}

#[test]
fn a_plot_shows_the_words_that_both_sides_have_as_text() {
    let folder = Folder::new();
    folder.write("old.txt", "<i> 1 0\nb 0 1\nc -1 0\nd 1 1\n");
    folder.write("new.txt", "<i> 3 4 0\nb 4 3 0\nc 0 0 1\n");
    let outcome = folder.run("vectors plot old.txt new.txt --words <i>,B --words c,d --out p.html");
    outcome.assert_says(0, r#"warning: new.txt has no vector for "d""#);
    outcome.assert_prints("<i>, b 0.00 -0.50");
    outcome.assert_prints("<i>, b 0.96 0.00");
    outcome.assert_prints("c - 0.00");
    let page = String::from_utf8(folder.read("p.html")).unwrap();
    assert_eq!(page.matches(r#"class="dot"#).count(), 6);
    assert!(page.contains("&#60;i&#62;") && !page.contains("<i>"));

    folder.run("vectors plot old.txt --words b,z --out p.html").assert_says(1, "needs two words");
}

#[test]
fn chinese_is_split_as_the_trainer_splits_it() {
    let folder = Folder::new();
    folder.write("log.csv", &format!("user,query\n{}", "ann,北京天气\n".repeat(5)));
    folder.succeed("vectors train log.csv --out characters");
    assert_eq!(words_of(&folder, "characters"), ["北", "京", "天", "气"]);
    folder.succeed("vectors train log.csv --out words --chinese-words");
    assert_eq!(words_of(&folder, "words"), ["北京", "天气"]);
}

#[test]
fn a_line_of_megabytes_loses_no_word() {
    let folder = Folder::new();
    let words = Vec::from_iter(["a", "b", "c"].map(|letter| letter.repeat(99)));
    let line =
        words.iter().zip([12_000, 9_000, 6_000]).map(|(word, n)| format!("{word} ").repeat(n));
    folder.write("text8", &String::from_iter(line.rev()));
    let outcome = folder.run("vectors train text8 --out words --epochs 1 --threads 2");
    outcome.assert_says(0, "Read 27000 words, 3 of them distinct.");
    assert_eq!(words_of(&folder, "words"), words);
}

#[test]
fn a_mistake_is_explained_and_destroys_nothing() {
    let folder = folder_with_log();
    folder.write("empty.txt", "");
    folder.write("kept.vec", "kept");
    for (arguments, cause) in [
        ("train log.txt --out log.txt", "is also an input"),
        ("train absent.txt --out no/such/folder", "cannot write no/such/folder"),
        ("train absent.txt --out kept.vec --window 0", "the window must be from 1 to 100"),
        ("train log.txt --out words.vec.gz", "is not compressed"),
        ("train empty.txt --out kept.vec", "give more text"),
        ("train --out log.txt empty.txt", "does not hold word vectors"),
        ("plot kept.vec --words a,b --out log.txt", "is not an HTML page"),
        ("neighbours log.txt paris", "log.txt"),
        ("plot kept.vec --words a,b --out kept.vec", "is also an input"),
    ] {
        folder.run(&format!("vectors {arguments}")).assert_says(1, cause);
    }
    assert_eq!(folder.read("kept.vec"), b"kept");
}
