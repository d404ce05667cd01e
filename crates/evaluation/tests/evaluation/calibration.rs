use intent_evaluation::{Reliability, evaluate};
use intent_model::Head;

use crate::scripted::{Case, assert_near, classifier, data, manifest};

fn run(head: Head, cases: &[Case<'_, 2>]) -> Reliability {
    evaluate(&classifier(manifest(head, &["a", "b"]), cases), &data(cases)).unwrap().calibration
}

#[test]
fn the_error_weighs_each_bins_gap_by_its_rows() {
    let cases = [
        ("one", "a", [0.88, 0.12]),
        ("two", "a", [0.08, 0.92]),
        ("three", "b", [0.45, 0.55]),
        ("certain", "a", [1.0, 1e-20]),
        (" ", "a", [0.5, 0.5]),
    ];
    let Reliability { error, bins } = run(Head::Softmax, &cases);
    assert_eq!(Vec::from_iter(bins.iter().map(|bin| bin.claims)), [1, 2, 1]);
    assert_eq!((bins[1].from, bins[1].to, bins[1].accuracy), (13.0 / 15.0, 14.0 / 15.0, 0.5));
    assert_near(error, ((1.0 - 0.55) + 2.0 * (0.9 - 0.5) + 0.0) / 4.0);
}

#[test]
fn a_multi_label_model_claims_its_top_label_and_every_chosen_one() {
    let cases = [("both chosen", "a", [0.9, 0.7]), ("none chosen", "b", [0.1, 0.3])];
    assert_near(run(Head::Sigmoid, &cases).error, (0.1 + 0.7 + 0.7) / 3.0);
}

#[test]
fn blank_queries_claim_nothing() {
    assert_eq!(run(Head::Softmax, &[(" ", "a", [0.5; 2])]).error, None);
}
