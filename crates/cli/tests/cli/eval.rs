use serde_json::json;

use crate::folder::Folder;

#[test]
fn tables_give_percentages_and_json_gives_shares() {
    let exam = Folder::with_exam();
    let tables = exam.run("eval model test.csv");
    tables.assert_prints("Accuracy 75.00%");
    tables.assert_prints("music 100.00% 50.00% 66.67% 2");

    let json = exam.run("eval model test.csv --json").json();
    assert_eq!((&json["rows"], &json["accuracy"]), (&json!(4), &json!(0.75)));
    assert_eq!(json["macro_f1"], (2.0 / 3.0 + 0.8) / 2.0);
}

#[test]
fn rows_also_in_the_training_data_are_reported_on_standard_error_and_the_page() {
    let exam = Folder::with_exam();
    let outcome = exam.run("eval model test.csv --train train.csv --report page.html --json");
    outcome.assert_says(0, "1 test row is also in the training data");
    assert_eq!(outcome.json()["accuracy"], 0.75);
    let page = String::from_utf8(exam.read("page.html")).unwrap();
    assert!(page.contains("1 test row is also in the training data"));
    assert!(page.contains("<dt>Accuracy<dd>75.0%"));
}

#[test]
fn an_out_of_scope_label_that_the_model_never_saw_stays_out_of_accuracy() {
    let exam = Folder::with_exam();
    exam.write("strays.csv", "text,label\nsong sparrow,oos\ntax return,oos\n");
    // Only a forcing rule is certain enough to pass.
    let command = "eval model test.csv strays.csv --out-of-scope oos --threshold 1";
    let tables = exam.succeed(command);
    for line in [
        "Rows set aside 2",
        "Accuracy 75.00%",
        "Calibration error 25.00%",
        "Coverage 100.00%",
        "Precision when answering 60.00%",
        "Out-of-scope recall 50.00%",
        "Out-of-scope recall at 5% refused 50.00%",
        "They stay out of accuracy, F1, ranking and calibration error.",
    ] {
        tables.assert_prints(line);
    }
    let json = exam.succeed(&format!("{command} --json")).json();
    assert_eq!(json["abstention"]["precision_when_answering"], 0.6);
    assert_eq!(json["unseen_labels"], json!([]));
}

#[test]
fn a_mistyped_label_or_threshold_is_refused() {
    let exam = Folder::with_exam();
    exam.run("eval model test.csv --out-of-scope oos")
        .assert_says(1, "no row has the out-of-scope");
    exam.run("eval model test.csv --threshold 50").assert_says(2, "a number from 0 to 1");
}

#[test]
fn an_unlabelled_row_is_an_error_until_it_is_skipped() {
    let exam = Folder::with_exam();
    exam.write("gap.csv", "text,label\nrain,weather\nsong,\n");
    exam.run("eval model gap.csv").assert_says(1, "none on 1 row: gap.csv, line 3");
    assert_eq!(exam.run("eval model gap.csv --skip-unlabelled --json").json()["rows"], 1);
}

#[test]
fn an_unseen_label_is_named_without_driving_the_terminal() {
    let exam = Folder::with_exam();
    exam.write("odd.jsonl", r#"{"text": "rain", "label": "x\u001b[2J"}"#);
    let outcome = exam.run("eval model odd.jsonl");
    outcome.assert_says(0, r#"never seen count as errors: "x\u{1b}[2J""#);
    outcome.assert_prints(r"x\u{1b}[2J 0.00% 0.00% 0.00% 1");
}

#[test]
fn a_report_never_replaces_an_input() {
    let exam = Folder::with_exam();
    for input in ["./model", "./test.csv", "./train.csv"] {
        let before = exam.read(input);
        let outcome = exam.run(&format!("eval model test.csv --train train.csv --report {input}"));
        outcome.assert_says(1, "is also an input");
        assert_eq!(exam.read(input), before);
    }
}

#[test]
fn a_report_that_cannot_be_written_is_named() {
    let outcome = Folder::with_exam().run("eval model test.csv --report absent/page.html");
    outcome.assert_says(1, "cannot write absent/page.html");
}

#[test]
fn a_report_never_replaces_a_file_of_another_kind() {
    let exam = Folder::with_exam();
    let data = exam.read("train.csv");
    exam.run("eval model --report train.csv test.csv").assert_says(1, "is not an HTML page");
    assert_eq!(exam.read("train.csv"), data);
}
