//! `intent discover`, and the way from its export back to training.

use std::fs;

use calamine::{Data, Reader, Xlsx, open_workbook};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::{Value, json};

use crate::cluster::{members, with_encoder};
use crate::folder::{Folder, field};

/// The rule makes the model sure of every query about rain, and of no other.
fn with_new_topics() -> Folder {
    let folder = with_encoder("track my parcel order a pizza now please today soon");
    folder.write("rules.csv", "pattern,label,force\nrain,weather,yes\n");
    folder.train("data.csv --rules rules.csv");
    folder
}

const FLAGS: &str = "--encoder encoder --sure 1 --similarity 0.45 --json";

fn topic(opening: &str) -> Vec<String> {
    ["now", "please", "today", "soon"].map(|ending| format!("{opening} {ending}")).into()
}

/// A line for each query of a topic, with `cells` after it.
fn rows(opening: &str, cells: &str) -> String {
    topic(opening).iter().map(|query| format!("{query}{cells}\n")).collect()
}

fn first_words(found: &Value) -> Vec<&str> {
    let clusters = found["clusters"].as_array().unwrap().iter();
    clusters.map(|cluster| members(cluster)[0].split(' ').next().unwrap()).collect()
}

#[test]
fn unknown_topics_are_ranked_by_weight_and_known_ones_left_out() {
    let folder = with_new_topics();
    let log = rows("track my parcel", ",2") + &rows("order a pizza", ",9") + &rows("rain", ",99");
    folder.write("log.csv", &format!("query,count\n{log}"));
    let found = folder.succeed(&format!("discover model log.csv {FLAGS}")).json();
    assert_eq!(first_words(&found), ["order", "track"]);
    assert_eq!(json!([found["outliers"], found["clusters"][0]["size"]]), json!([44, 36]));
    assert!(found["clusters"][0]["nearest_intent"].is_string());

    folder.write("known.txt", &rows("rain", ""));
    let none = folder.succeed(&format!("discover model known.txt {FLAGS} --report r.html"));
    assert_eq!(none.json()["clusters"], json!([]));
}

#[test]
fn without_the_network_it_uses_the_models_own_vectors() {
    let folder = with_new_topics();
    folder.write("log.txt", &"order a pizza\n".repeat(3));
    let mut command = folder.command("discover model log.txt --encoder auto --sure 1 --json");
    command.env("HF_HUB_OFFLINE", "1").env("HF_HUB_CACHE", folder.path("empty"));
    let outcome = crate::folder::Outcome::from(command.output().unwrap());
    outcome.assert_says(0, "using the model's own vectors");
    assert_eq!(first_words(&outcome.json()), ["order"]);
}

#[test]
fn a_growing_topic_passes_a_larger_steady_one() {
    let folder = with_new_topics();
    let (steady, new) = (rows("order a pizza", ",50,2024-03-01"), rows("track my parcel", ",9,"));
    let later = steady.replace("03-01", "03-02") + &new.replace(",\n", ",2024-03-02T08:00:00Z\n");
    let header = "query,count,date\n";
    folder.write("earlier.csv", &format!("{header}{steady}"));
    folder.write("later.csv", &format!("{header}{later}"));
    folder.write("both.csv", &format!("{header}{steady}{later}"));
    let discover = |log: &str| folder.succeed(&format!("discover model {log} {FLAGS}")).json();

    for log in ["later.csv --earlier earlier.csv", "both.csv", "both.csv --since 2024-03-02"] {
        let found = discover(log);
        assert_eq!(first_words(&found), ["track", "order"], "{log}");
        let growth = json!({"earlier": 0, "later": 36, "ratio": null});
        assert_eq!(found["clusters"][0]["growth"], growth);
    }
    for log in ["later.csv", "both.csv --ignore-dates"] {
        assert_eq!(first_words(&discover(log)), ["order", "track"], "{log}");
    }

    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["query", "date"]).unwrap();
    for day in 1..=4 {
        let date = ExcelDateTime::from_ymd(2024, 3, day).unwrap();
        let format = Format::new().set_num_format("d/m/yy");
        sheet.write(day.into(), 0, "order a pizza").unwrap();
        sheet.write_with_format(day.into(), 1, &date, &format).unwrap();
    }
    workbook.save(folder.path("log.xlsx")).unwrap();
    assert_eq!(discover("log.xlsx --since 2024-03-04")["clusters"][0]["growth"]["earlier"], 3);
}

#[test]
fn a_capture_folder_is_read_while_the_server_writes_it() {
    let folder = with_new_topics();
    let line =
        r#"{"time":"2027-01-04T16:30:00Z","query":"order a pizza é","version":1,"weight":5}"#;
    let half = &line.as_bytes()[..line.find('é').unwrap() + 1];
    fs::create_dir(folder.path("log")).unwrap();
    folder.run("discover model log").assert_says(1, "no capture-*.jsonl");

    folder.write("log/capture-1.jsonl", &format!("{line}\n"));
    fs::write(folder.path("log/capture-2.jsonl"), [line.as_bytes(), b"\n", half].concat()).unwrap();
    folder.write("log/capture-3.jsonl", "");
    std::os::unix::fs::symlink("rotated", folder.path("log/capture-0.jsonl")).unwrap();
    for (log, size) in [("log", 10), ("log/capture-2.jsonl", 5)] {
        let found = folder.succeed(&format!("discover model {log} {FLAGS}")).json();
        assert_eq!(found["clusters"][0]["size"], size);
    }
}

#[test]
fn a_named_cluster_becomes_an_intent_and_empty_rows_teach_nothing() {
    let folder = with_new_topics();
    folder.write("log.txt", &(rows("order a pizza", "").repeat(2) + &rows("track my parcel", "")));
    let export = format!("discover model log.txt {FLAGS} --export new.jsonl");
    folder.succeed(&export);
    folder.succeed(&export);
    folder.run("train new.jsonl --out other").assert_says(1, "no row has a label");

    let empty = String::from_utf8(folder.read("new.jsonl")).unwrap();
    let named = empty.replacen(r#""name_all":"""#, r#""name_all":"food""#, 1);
    folder.write("new.jsonl", &named);
    folder.run(&export).assert_says(1, "exporting would destroy it");
    assert_eq!(folder.read("new.jsonl"), named.as_bytes());

    for mode in ["--multi-label", ""] {
        let trained = folder.train(&format!("data.csv new.jsonl --epochs 40 {mode}"));
        trained.assert_says(0, "exported rows that have no label are left out (4)");
        assert_eq!(folder.succeed("eval model new.jsonl --json").json()["rows"], 4);
    }
    assert_eq!(field(&folder.predict("--threshold 0", "order a pizza"), "intent"), ["food"]);

    folder.write("new.jsonl", &named.replacen(r#""name_all":"""#, r#""name_all":"meal""#, 1));
    folder.run("train new.jsonl --out other").assert_says(1, "line 2: this row names its cluster");
    folder.write("new.jsonl", &named.replace("discovered_cluster", "notes"));
    folder.run("train new.jsonl --multi-label --out other").assert_says(1, "restore that column");
}

#[test]
fn a_workbook_keeps_queries_as_text_and_trains_once_filled_in() {
    let folder = Folder::with_exam();
    folder.write("log.txt", "=2+2\n3-4\n007\n");
    folder.succeed("cluster model log.txt --k 1 --export new.xlsx");
    let mut exported: Xlsx<_> = open_workbook(folder.path("new.xlsx")).unwrap();
    assert!(exported.worksheet_formula("Clusters").unwrap().is_empty());
    let cells = exported.worksheet_range("Clusters").unwrap();
    for query in ["=2+2", "3-4", "007"] {
        assert!(cells.rows().any(|row| row[..2] == [Data::String(query.into()), Data::Empty]));
    }

    let mut filled = Workbook::new();
    let sheet = filled.add_worksheet();
    for (row, column, cell) in cells.used_cells() {
        sheet.write(row as u32, column as u16, cell.to_string()).unwrap();
    }
    sheet.write(1, 1, "sum").unwrap().write(3, 2, "code").unwrap();
    filled.save(folder.path("new.xlsx")).unwrap();
    folder.train("new.xlsx");
    let labels = &folder.succeed("eval model new.xlsx --json").json()["labels"];
    let support = |at: usize| json!([labels[at]["label"], labels[at]["support"]]);
    assert_eq!([support(0), support(1)], [json!(["code", 2]), json!(["sum", 1])]);
}
