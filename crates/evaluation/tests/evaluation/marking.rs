//! What counts as right, and which data a model can be evaluated on.

use intent_evaluation::{Evaluation, EvaluationError, evaluate};
use intent_model::{Head, LabelId, Manifest, Rule};

use crate::scripted::{Case, classifier, data, manifest};

fn run(manifest: Manifest, cases: &[Case<'_, 2>]) -> Result<Evaluation, EvaluationError> {
    evaluate(&classifier(manifest, cases), &data(cases))
}

fn single_label() -> Manifest {
    manifest(Head::Softmax, &["a", "b"])
}

#[test]
fn a_multi_label_model_uses_each_labels_threshold_even_out_of_scope() {
    let mut manifest = manifest(Head::Sigmoid, &["a", "other"]);
    manifest.labels.out_of_scope = Some(LabelId(1));
    manifest.calibration.thresholds = vec![0.2, 0.7];
    let cases =
        [("low", "a", [0.3, 0.1]), ("short", "", [0.1, 0.6]), ("high", "other", [0.1, 0.8])];
    assert_eq!(run(manifest, &cases).unwrap().accuracy, 1.0);
}

#[test]
fn a_forcing_rule_adds_its_label_to_a_multi_label_answer() {
    let mut manifest = manifest(Head::Sigmoid, &["a", "b"]);
    manifest.rules = vec![Rule { pattern: "refund".into(), label: LabelId(1), force: true }];
    assert_eq!(run(manifest, &[("refund", "a|b", [0.9, 0.1])]).unwrap().accuracy, 1.0);
}

#[test]
fn unseen_labels_are_named_and_count_as_errors() {
    let cases = [("one", "a", [0.9, 0.1]), ("two", "new", [0.9, 0.1]), ("three", "A", [0.9, 0.1])];
    let evaluation = run(single_label(), &cases).unwrap();
    assert_eq!(evaluation.unseen_labels, ["A", "new"]);
    assert_eq!(evaluation.accuracy, 1.0 / 3.0);
    assert_eq!(evaluation.ranking.top_k[4].recall, 1.0 / 3.0);
}

#[test]
fn a_merged_label_counts_as_its_parent() {
    let mut manifest = single_label();
    manifest.labels.merged =
        [("rare", "b"), ("rarer", "b")].map(|(a, b)| (a.into(), b.into())).into();
    let cases = [("one", "rare", [0.1, 0.9]), ("two", "rare|rarer", [0.1, 0.9])];
    let evaluation = run(manifest, &cases).unwrap();
    assert_eq!((evaluation.accuracy, evaluation.labels[0].support), (1.0, 2));
    assert!(evaluation.unseen_labels.is_empty());
}

#[test]
fn a_single_label_model_names_the_rows_without_exactly_one_label() {
    let (fine, several, none) =
        (("one", "a", [0.5; 2]), ("two", "a|b", [0.5; 2]), ("three", "", [0.5; 2]));
    let message = |cases: &[_]| run(single_label(), cases).unwrap_err().to_string();
    assert!(message(&[fine, several]).contains("several on 1 row: the data, row 2."));
    let seven = message(&[none; 7]);
    assert!(seven.contains("none on 7 rows: the data, row 1;"), "{seven}");
    assert!(seven.contains("row 5; and 2 more."), "{seven}");
}

#[test]
fn no_rows_is_an_error() {
    assert!(matches!(run(single_label(), &[]), Err(EvaluationError::NoRows)));
}

#[test]
fn data_with_no_label_at_all_gives_finite_figures() {
    let evaluation = run(manifest(Head::Sigmoid, &["a", "b"]), &[("one", "", [0.1; 2])]).unwrap();
    assert_eq!((evaluation.accuracy, evaluation.macro_f1), (1.0, 0.0));
    assert!(evaluation.figures().iter().all(|(_, value)| value.is_finite()));
}

#[test]
fn a_query_past_the_servers_limits_is_still_evaluated() {
    let query = "word ".repeat(5_000);
    assert_eq!(run(single_label(), &[(&query, "a", [0.9, 0.1])]).unwrap().accuracy, 1.0);
}

#[test]
fn an_output_that_is_not_finite_names_its_row() {
    let cases = [("one", "a", [0.9, 0.1]), ("two", "a", [f32::NAN; 2])];
    let message = run(single_label(), &cases).unwrap_err().to_string();
    assert_eq!(
        message,
        "the data, row 2: the model's output for this query is not finite; train the model again"
    );
}
