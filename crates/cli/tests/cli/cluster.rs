//! `intent cluster`.

use std::collections::BTreeSet;

use intent_teacher::write_random_teacher;
use serde_json::{Value, json};

use crate::folder::{Folder, three_intents};

pub fn members(cluster: &Value) -> Vec<&str> {
    cluster["queries"].as_array().unwrap().iter().map(|query| query.as_str().unwrap()).collect()
}

/// Has an `encoder` with random weights, which knows these `words` and those of `data.csv`.
pub fn with_encoder(words: &str) -> Folder {
    let (folder, rows) = (Folder::new(), three_intents());
    let words = rows.iter().flat_map(|(text, _)| text.split(' ')).chain(words.split(' '));
    let words = Vec::from_iter(BTreeSet::from_iter(words));
    write_random_teacher(&folder.path("encoder"), &words, 1).unwrap();
    folder
}

#[test]
fn every_method_finds_a_models_own_intents() {
    let folder = with_encoder("and");
    folder.train("data.csv");
    for flags in ["--k 3", "--k 3 --sample 30", "--method hdbscan --min-size 15", "--radius 0.4"] {
        let found = folder.succeed(&format!("cluster model data.csv --json {flags}")).json();
        assert_eq!(json!([found["ari"], found["clustered"]]), json!([1.0, 90]), "{flags}");
    }
    let outcome = folder.succeed("cluster model data.csv --k 3");
    outcome.assert_prints("NMI 1.0000");
    assert!(outcome.stdout.contains("play"), "{}", outcome.stdout);
    assert_eq!(folder.succeed("cluster model data.csv --json").json()["purity"], 1.0);
    let by_encoder = folder.succeed("cluster encoder data.csv --k 9 --json").json();
    assert!(by_encoder["purity"].as_f64().unwrap() > 0.6, "{by_encoder}");
}

#[test]
fn members_stay_raw_and_repeats_are_counted() {
    let folder = with_encoder("and");
    folder.train("data.csv");
    folder.write("log.txt", "Time in <b>ROME\n\nplay songs\nTime in <b>ROME\n");
    let found = folder.succeed("cluster model log.txt --k 2 --json --report r.html").json();
    assert_eq!(members(&found["clusters"][0]), ["Time in <b>ROME"]);
    assert_eq!(json!([found["clusters"][0]["counts"], found["total"]]), json!([[2], 3]));
    let page = String::from_utf8(folder.read("r.html")).unwrap();
    assert!(page.contains("Time in &#60;b&#62;ROME") && !page.contains("<b>"));

    for flags in ["", "--method hdbscan --min-size 1", "--method dbscan --min-size 1"] {
        let one = folder.pipe(&format!("cluster model - --json --report r.html {flags}"), b"rain");
        assert_eq!(members(&one.json()["clusters"][0]), ["rain"], "{flags}");
    }
}

#[test]
fn counts_are_read_as_a_spreadsheet_saves_them() {
    let folder = Folder::with_exam();
    folder.write("log.csv", "query,count\nrain,\"1,200\"\ntotal,2\nsong,8\nTotal,\"1,210\"\n");
    let outcome = folder.run("cluster model log.csv --k 1 --json");
    outcome.assert_says(0, r#"the row "Total" is left out"#);
    assert_eq!(json!([outcome.json()["total"], outcome.json()["distinct"]]), json!([1210, 3]));

    folder.write("log.csv", "query;count\nsong;8\nrain;1.200\n");
    folder.run("cluster model log.csv").assert_says(1, r#"line 3: the count "1.200" could be"#);
    folder.write("log.jsonl", r#"{"query": "rain", "weight": 2.125}"#);
    assert_eq!(folder.succeed("cluster model log.jsonl --json").json()["total"], 2);
}

#[test]
fn a_transformer_and_a_network_with_no_query_vector_serve_too() {
    let folder = with_encoder("and");
    for flags in ["--arch transformer --teacher encoder", "--arch ngram-lr --epochs 5"] {
        folder.succeed(&format!("train data.csv {flags} --threads 1 --out model"));
        let found = folder.succeed("cluster model data.csv --k 3 --json").json();
        assert!(found["ari"].as_f64().unwrap() > 0.5, "{flags}: {found}");
        let found = folder.succeed("discover model data.csv --sure 1 --json").json();
        assert!(found["clusters"][0]["nearest_intent"].is_string(), "{flags}: {found}");
    }
}

#[test]
fn mistakes_are_refused_with_their_fix() {
    let folder = Folder::with_exam();
    folder.write("blank.txt", "\n \n\u{200b}\n");
    folder.write("counts.csv", "query,count\nrain,-2\n");
    for (arguments, message) in [
        ("model test.csv --k 5", "cannot make 5 clusters of 4 distinct queries"),
        ("model test.csv --k 2 --method hdbscan", "--k is for --method kmeans"),
        ("model blank.txt", "blank.txt has no queries"),
        ("model counts.csv", "line 2: the count is \"-2\""),
        ("model test.csv --count-column hits", "there is no \"hits\" column"),
        ("model test.csv --report test.csv", "is also an input"),
        ("model test.csv --export x.csv", "end its name in .xlsx or .jsonl"),
        ("model test.csv --export absent/x.xlsx", "cannot write absent/x.xlsx"),
        ("models/absent.safetensors test.csv", "absent.safetensors"),
    ] {
        folder.run(&format!("cluster {arguments}")).assert_says(1, message);
    }
}
