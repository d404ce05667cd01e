use std::io;

use crate::folder::Folder;

/// Adds a model `better`, which gets every row right.
fn exam() -> Folder {
    let exam = Folder::with_exam();
    exam.train_rules("better", "purple,music\nrain,weather\nsong,music\n");
    exam
}

#[test]
fn the_change_and_the_flipped_queries_are_shown() {
    let exam = exam();
    let outcome = exam.run("compare model better test.csv");
    outcome.assert_prints("Accuracy 75.00% 100.00% +25.00");
    let flips = "Fixed: 1\n  purple rain\n      weather -> music, expected music\n\nBroken: 0\n";
    assert!(outcome.stdout.starts_with(flips), "{}", outcome.stdout);

    let json = exam.run("compare better model test.csv --json").json();
    assert_eq!(json["changes"]["accuracy"]["difference"], -0.25);
    assert_eq!(json["broken"][0]["location"], "test.csv, line 5");
}

#[test]
fn only_a_loss_past_the_limit_fails() {
    let exam = exam();
    for passing in ["model better --max-loss 0", "better model --max-loss 27%", "better model"] {
        assert_eq!(exam.run(&format!("compare {passing} test.csv")).status, 0, "{passing}");
    }
    let against = |limit| exam.run(&format!("compare better model test.csv --max-loss {limit}"));
    against("24%").assert_says(3, "Accuracy fell by 25.000 points");
    against("25%").assert_says(3, "Macro F1 fell by 26.667 points");
    against("0.5").assert_says(2, "such as 0.5% for half a point");
}

#[test]
fn a_closed_pipe_does_not_hide_a_loss() {
    let exam = exam();
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let mut command = exam.command("compare better model test.csv --max-loss 0");
    assert_eq!(command.stdout(writer).output().unwrap().status.code(), Some(3));
}

#[test]
fn a_flipped_query_cannot_drive_the_terminal() {
    let exam = exam();
    exam.write("odd.jsonl", r#"{"text": "purple rain \u001b[2J", "label": "music"}"#);
    exam.run("compare model better odd.jsonl").assert_prints(r"purple rain \u{1b}[2J");
}

#[test]
fn each_model_is_scored_as_eval_scores_it_under_the_same_flags() {
    let exam = exam();
    exam.write("odd.csv", "text,label\nany rain,weather\none song,music\nxyzzy,junk\n");
    let rest = "odd.csv --out-of-scope junk --threshold 0.9 --json";
    let compared = exam.succeed(&format!("compare model better {rest}")).json();
    assert_eq!(compared["new"], exam.succeed(&format!("eval better {rest}")).json());
    assert_eq!(compared["old"]["rows_set_aside"], 1);
}
