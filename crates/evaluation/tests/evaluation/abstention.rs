use intent_evaluation::{
    Conditions, Evaluation, EvaluationError, Figure, OperatingPoint, Refusals, evaluate_under,
};
use intent_model::{Head, LabelId, Manifest};

use crate::scripted::{Case, assert_near, classifier, data, manifest};

const CASES: [Case<'_, 2>; 6] = [
    ("sure", "a", [0.95, 0.05]),
    ("sure and wrong", "b", [0.85, 0.15]),
    ("unsure", "a", [0.65, 0.35]),
    ("fairly sure", "b", [0.25, 0.75]),
    ("stray", "oos", [0.55, 0.45]),
    ("convincing stray", "oos", [0.9, 0.1]),
];

fn run(
    manifest: Manifest,
    cases: &[Case<'_, 2>],
    threshold: Option<f32>,
    out_of_scope: Option<&str>,
) -> Result<Evaluation, EvaluationError> {
    let conditions = Conditions { threshold, out_of_scope: out_of_scope.map(String::from) };
    evaluate_under(&classifier(manifest, cases), &data(cases), &conditions)
}

fn cautious() -> Manifest {
    let mut manifest = manifest(Head::Softmax, &["a", "b"]);
    manifest.calibration.thresholds = vec![0.7, 0.7];
    manifest
}

fn shares(point: OperatingPoint) -> [Option<f64>; 3] {
    [point.coverage, point.precision_when_answering, point.out_of_scope_recall]
}

#[test]
fn abstention_is_reported_beside_accuracy_and_does_not_lower_it() {
    let mut manifest = manifest(Head::Softmax, &["a", "other"]);
    manifest.labels.out_of_scope = Some(LabelId(1));
    manifest.calibration.thresholds = vec![0.8, 0.8];
    let cases = [
        ("sure", "a", [0.9, 0.1]),
        ("sure and wrong", "other", [0.9, 0.1]),
        ("unsure", "a", [0.6, 0.4]),
        ("elsewhere", "other", [0.1, 0.9]),
        (" ", "a", [0.5, 0.5]),
    ];
    let Evaluation { accuracy, abstention, .. } = run(manifest, &cases, None, None).unwrap();
    assert_eq!(accuracy, 0.6);
    assert_eq!(shares(abstention.in_force), [1.0 / 3.0, 0.5, 0.5].map(Some));
    assert_eq!(abstention.refusals, Refusals { unsure: 1, out_of_scope: 1, blank: 1 });
    // The blank query alone is a third of the in-scope rows.
    assert_eq!(abstention.at_5_percent_refused, None);
}

#[test]
fn rows_with_an_unseen_out_of_scope_label_count_only_towards_abstention() {
    let with = run(cautious(), &CASES, None, Some("oos")).unwrap();
    assert_eq!(shares(with.abstention.in_force), [0.75, 0.5, 0.5].map(Some));

    let without = run(cautious(), &CASES[..4], None, None).unwrap();
    assert_eq!(shares(without.abstention.in_force), [Some(0.75), Some(2.0 / 3.0), None]);
    assert_eq!(
        with,
        Evaluation { rows_set_aside: 2, abstention: with.abstention.clone(), ..without }
    );
}

#[test]
fn out_of_scope_rows_alone_give_no_accuracy() {
    let figures = run(cautious(), &CASES[4..], None, Some("oos")).unwrap().figures();
    assert_eq!(figures, [(Figure::PrecisionWhenAnswering, 0.0), (Figure::OutOfScopeRecall, 0.5)]);
}

#[test]
fn giving_a_label_named_as_out_of_scope_is_a_refusal() {
    let evaluation = run(cautious(), &CASES[..4], None, Some("b")).unwrap();
    assert_eq!((evaluation.rows, evaluation.accuracy), (4, 0.75));
    assert_eq!(shares(evaluation.abstention.in_force), [Some(0.5); 3]);
}

#[test]
fn an_out_of_scope_label_that_no_row_has_is_an_error() {
    let error = run(cautious(), &CASES, None, Some("OOS")).unwrap_err();
    assert!(error.to_string().starts_with(r#"no row has the out-of-scope label "OOS"; spell"#));
}

#[test]
fn another_threshold_replaces_the_models() {
    let point = run(cautious(), &CASES, Some(0.92), Some("oos")).unwrap().abstention.in_force;
    assert_eq!((point.threshold, shares(point)), (Some(0.92), [0.25, 1.0, 1.0].map(Some)));
}

#[test]
fn refusing_5_percent_of_twenty_rows_refuses_only_the_least_sure() {
    let mut cases = vec![("sure", "a", [0.95, 0.05]); 18];
    cases.extend([
        ("least sure", "a", [0.6, 0.4]),
        ("next", "a", [0.8, 0.2]),
        ("far below", "oos", [0.55, 0.45]),
        ("just below", "oos", [0.25, 0.75]),
        ("tied", "oos", [0.8, 0.2]),
        ("above", "oos", [0.9, 0.1]),
    ]);
    let abstention = run(cautious(), &cases, None, Some("oos")).unwrap().abstention;
    let fixed = abstention.at_5_percent_refused.unwrap();
    assert_near(Some(fixed.threshold.into()), 0.8);
    assert_eq!(fixed.out_of_scope_recall, 0.5);
}

#[test]
fn each_point_of_the_curve_is_what_its_threshold_gives() {
    let multi_label = [
        ("both", "a|b", [0.9, 0.45]),
        ("one", "a", [0.7, 0.35]),
        ("misordered", "b", [0.6, 0.2]),
        ("neither", "", [0.3, 0.1]),
        ("stray", "oos", [0.55, 0.1]),
        (" ", "a", [0.5, 0.5]),
    ];
    for (head, cases) in [(Head::Softmax, CASES), (Head::Sigmoid, multi_label)] {
        let under = |threshold| {
            run(manifest(head, &["a", "b"]), &cases, threshold, Some("oos")).unwrap().abstention
        };
        for point in under(None).curve {
            assert_eq!(point, under(point.threshold).in_force);
        }
    }
}
