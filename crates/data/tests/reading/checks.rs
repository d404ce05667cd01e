//! Choosing the label mode, reporting likely mistakes, and deriving one set from another.

use intent_data::{LabelMode, LabelledQueries, audit, label_mode, overlap};

use crate::files::{assert_fails, rows};

const NO_FLAGS: bool = false;
const MULTI_LABEL: bool = true;

/// The mode of so many rows with no label, one and two.
fn mode(counts: [usize; 3], multi_label: bool) -> Result<LabelMode, String> {
    let all: Vec<_> = ["", "a", "a|b"]
        .into_iter()
        .zip(counts)
        .flat_map(|(labels, count)| vec![("q", labels); count])
        .collect();
    label_mode(&rows(&all), multi_label).map_err(|error| error.to_string())
}

#[test]
fn the_mode_follows_the_data() {
    assert_eq!(mode([0, 100, 0], NO_FLAGS), Ok(LabelMode::Single));
    assert_eq!(mode([30, 50, 20], NO_FLAGS), Ok(LabelMode::Multi));
    assert_eq!(mode([0, 1, 2], NO_FLAGS), Ok(LabelMode::Multi));
}

#[test]
fn a_few_rows_with_several_labels_need_a_flag() {
    assert_fails(
        mode([0, 98, 2], NO_FLAGS),
        "2 rows have several labels, but the rest have one at most (the data, row 99; the data, row 100)",
    );
    assert_fails(mode([0, 4, 1], NO_FLAGS), "1 row has several labels");
    assert_eq!(mode([1, 97, 2], MULTI_LABEL), Ok(LabelMode::Multi));
}

#[test]
fn empty_labels_alone_never_make_data_multi_label() {
    let message = mode([60, 40, 0], NO_FLAGS).unwrap_err();
    assert!(
        message.contains("row 5; and 55 more") && message.contains("--skip-unlabelled"),
        "{message}"
    );
    assert_fails(mode([9, 0, 0], MULTI_LABEL), "no row has a label");
}

#[test]
fn the_audit_reports_conflicts_and_near_labels() {
    let data = rows(&[
        ("Top up", "top_up"),
        ("hi", "greet"),
        ("top  UP", "Top Up"),
        ("hi", "greet"),
        ("top up", ""),
    ]);
    let findings: Vec<_> = audit(&data).iter().map(ToString::to_string).collect();
    let labels = "\"top_up\" (the data, row 1) and \"Top Up\" (the data, row 3)";
    assert_eq!(
        findings,
        [
            format!("1 query appears again with other labels: \"Top up\" is {labels}"),
            format!("1 label differs from another only in case or spacing: {labels}"),
        ]
    );
    assert_eq!(audit(&data.select(&[0, 1, 3])), []);
}

#[test]
fn overlap_is_counted_in_a_message_of_bounded_length() {
    let text = "long query ".repeat(100);
    let train = rows(&[(&text.to_uppercase(), "a")]);
    let message = overlap(&train, &rows(&vec![(text.as_str(), "b"); 1000])).unwrap().to_string();
    assert!(
        message.starts_with("1000 test rows are also in the training data") && message.len() < 600,
        "{message}"
    );
    assert_eq!(overlap(&train, &rows(&[("other", "a")])), None);
}

#[test]
fn derived_sets_keep_locations_and_only_the_labels_in_use() {
    let data = rows(&[("one", "a|b"), ("two", ""), ("three", "c")]);
    let selected = data.select(&[2, 1]);
    assert_eq!(selected, rows(&[("three", "c"), ("two", "")]));
    assert_eq!(selected.location(0).to_string(), "the data, row 3");
    assert_eq!(data.without_unlabelled(), data.select(&[0, 2]));
    assert_eq!(data.select(&[]), LabelledQueries::default());
}
