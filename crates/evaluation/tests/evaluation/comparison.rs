use intent_classifier::Classifier;
use intent_evaluation::{Figure, compare};
use intent_model::Head;
use serde_json::json;

use crate::scripted::{Case, classifier, data, manifest, taxonomy};

const OLD: [Case<'_, 2>; 6] = [
    ("right twice", "b", [0.9, 0.1]),
    ("fixed", "c", [0.9, 0.1]),
    ("now known", "a", [0.9, 0.1]),
    ("broken", "c", [0.1, 0.9]),
    ("wrong anew", "b", [0.1, 0.9]),
    ("wrong alike", "c", [0.9, 0.1]),
];

/// The new label `a` sorts first, so every other label has a new number.
const NEW: [Case<'_, 3>; 6] = [
    ("right twice", "b", [0.1, 0.8, 0.1]),
    ("fixed", "c", [0.1, 0.1, 0.8]),
    ("now known", "a", [0.8, 0.1, 0.1]),
    ("broken", "c", [0.1, 0.8, 0.1]),
    ("wrong anew", "b", [0.8, 0.1, 0.1]),
    ("wrong alike", "c", [0.1, 0.8, 0.1]),
];

fn models() -> (Classifier, Classifier) {
    let mut old = manifest(Head::Softmax, &["b", "c"]);
    old.labels.taxonomy = taxonomy(&["all"], &[0, 0]);
    (classifier(old, &OLD), classifier(manifest(Head::Softmax, &["a", "b", "c"]), &NEW))
}

#[test]
fn flips_are_matched_by_name_across_different_label_sets() {
    let ((old, new), data) = (models(), data(&OLD));
    let flips = compare(&old, &new, &data, &Default::default()).unwrap().flips;
    let queries = [flips.fixed, flips.broken, flips.still_wrong]
        .map(|list| list.iter().map(|flip| flip.query).collect::<Vec<_>>());
    assert_eq!(queries, [vec!["fixed", "now known"], vec!["broken"], vec!["wrong anew"]]);
}

#[test]
fn json_gives_each_change_by_name_and_each_flip_in_full() {
    let ((old, new), data) = (models(), data(&OLD));
    let json =
        serde_json::to_value(compare(&old, &new, &data, &Default::default()).unwrap()).unwrap();
    assert_eq!(
        json["changes"]["accuracy"],
        json!({"old": 1.0 / 3.0, "new": 0.5, "difference": 0.5 - 1.0 / 3.0})
    );
    assert_eq!(json["changes"]["top_5_recall"]["new"], 1.0);
    assert_eq!(json["old"]["unseen_labels"], json!(["a"]));
    assert_eq!(
        json["broken"],
        json!([{
            "query": "broken", "location": "the data, row 4",
            "expected": ["c"], "old": ["c"], "new": ["b"],
        }])
    );
}

#[test]
fn a_figure_that_only_one_model_has_is_left_out() {
    let ((old, new), data) = (models(), data(&OLD));
    let has_parents = |new| {
        let changes = compare(&old, new, &data, &Default::default()).unwrap().changes;
        changes.iter().any(|change| change.figure == Figure::ParentAccuracy)
    };
    assert_eq!((has_parents(&old), has_parents(&new)), (true, false));
}
