//! The decimals here are scikit-learn 1.9's for the same cases, with `zero_division=0`. The unseen
//! label `z` is an extra column whose score is below every other.

use intent_evaluation::{Evaluation, LabelFigures, evaluate};
use intent_model::Head;

use crate::scripted::{Case, assert_close, classifier, data, manifest, taxonomy};

/// `d` is predicted and never true; `e` is neither.
const SINGLE: [Case<'_, 5>; 9] = [
    ("one", "a", [0.6, 0.2, 0.1, 0.05, 0.05]),
    ("two", "a", [0.3, 0.4, 0.1, 0.1, 0.1]),
    ("three", "a", [0.7, 0.1, 0.1, 0.05, 0.05]),
    ("four", "b", [0.1, 0.6, 0.1, 0.1, 0.1]),
    ("top two tie", "b", [0.3, 0.3, 0.2, 0.1, 0.1]),
    ("six", "c", [0.1, 0.1, 0.2, 0.5, 0.1]),
    ("seven", "c", [0.1, 0.1, 0.6, 0.1, 0.1]),
    ("all tie", "c", [0.2, 0.2, 0.2, 0.2, 0.2]),
    ("nine", "z", [0.5, 0.2, 0.1, 0.1, 0.1]),
];

const MULTI: [Case<'_, 4>; 8] = [
    ("one", "a|b", [0.9, 0.8, 0.1, 0.2]),
    ("two", "a|b", [0.9, 0.3, 0.6, 0.1]),
    ("rightly none", "", [0.1, 0.2, 0.3, 0.4]),
    ("wrongly some", "", [0.7, 0.1, 0.1, 0.1]),
    ("true labels tie", "b|c", [0.4, 0.4, 0.4, 0.1]),
    ("six", "a|b|c|d", [0.9, 0.8, 0.7, 0.6]),
    ("a false label ties", "c", [0.2, 0.7, 0.7, 0.1]),
    ("eight", "a|z", [0.8, 0.1, 0.2, 0.3]),
];

fn single_label() -> Evaluation {
    let mut manifest = manifest(Head::Softmax, &["a", "b", "c", "d", "e"]);
    manifest.labels.taxonomy = taxonomy(&["x", "y"], &[0, 1, 1, 1, 0]);
    evaluate(&classifier(manifest, &SINGLE), &data(&SINGLE)).unwrap()
}

fn multi_label() -> Evaluation {
    let mut manifest = manifest(Head::Sigmoid, &["a", "b", "c", "d"]);
    manifest.labels.taxonomy = taxonomy(&["x", "y"], &[0, 0, 1, 1]);
    evaluate(&classifier(manifest, &MULTI), &data(&MULTI)).unwrap()
}

fn column<T, const N: usize>(labels: &[LabelFigures], of: fn(&LabelFigures) -> T) -> [T; N] {
    assert_eq!(labels.len(), N);
    std::array::from_fn(|index| of(&labels[index]))
}

#[test]
fn single_label_averages_leave_out_a_label_neither_true_nor_predicted() {
    let Evaluation { accuracy, macro_f1, micro_f1, weighted_f1, labels, .. } = single_label();
    assert_close(
        [accuracy, macro_f1, micro_f1, weighted_f1],
        [0.44444444, 0.3, 0.44444444, 0.44444444],
    );
    assert_eq!(column(&labels, |it| it.label.clone()), ["a", "b", "c", "d", "z"]);
    assert_close(column(&labels, |it| it.precision), [0.4, 0.5, 1.0, 0.0, 0.0]);
    assert_close(column(&labels, |it| it.recall), [0.66666667, 0.5, 0.33333333, 0.0, 0.0]);
    assert_close(column(&labels, |it| it.f1), [0.5, 0.5, 0.5, 0.0, 0.0]);
    assert_eq!(column(&labels, |it| it.support), [3, 2, 3, 0, 1]);
}

#[test]
fn multi_label_accuracy_needs_the_exact_set() {
    let Evaluation { accuracy, macro_f1, micro_f1, weighted_f1, labels, .. } = multi_label();
    assert_close(
        [accuracy, macro_f1, micro_f1, weighted_f1],
        [0.375, 0.62539683, 0.72, 0.68009768],
    );
    assert_close(column(&labels, |it| it.precision), [0.8, 0.66666667, 0.66666667, 1.0, 0.0]);
    assert_close(column(&labels, |it| it.recall), [1.0, 0.5, 0.66666667, 1.0, 0.0]);
    assert_close(column(&labels, |it| it.f1), [0.88888889, 0.57142857, 0.66666667, 1.0, 0.0]);
    assert_eq!(column(&labels, |it| it.support), [4, 4, 3, 1, 1]);
}

#[test]
fn tied_labels_all_take_the_worst_of_their_ranks() {
    let (single, multi) = (single_label().ranking, multi_label().ranking);
    assert_close([single.average_precision, single.ranking_loss], [0.65185185, 0.26666667]);
    assert_close([multi.average_precision, multi.ranking_loss], [0.8375, 0.15625]);
}

#[test]
fn a_row_with_every_label_ranks_perfectly_and_a_blank_one_as_all_ties() {
    let cases = [("every", "a|b", [0.2, 0.7]), ("one", "a", [0.2, 0.7]), (" ", "b", [0.5, 0.5])];
    let classifier = classifier(manifest(Head::Sigmoid, &["a", "b"]), &cases);
    let ranking = evaluate(&classifier, &data(&cases)).unwrap().ranking;
    assert_close([ranking.average_precision, ranking.ranking_loss], [0.66666667, 0.66666667]);
}

#[test]
fn top_k_precision_needs_some_true_label_and_recall_needs_all() {
    let top_k = single_label().ranking.top_k;
    assert_close(top_k.map(|top| top.precision * 9.0), [4.0, 7.0, 8.0, 8.0, 8.0]);
    assert_close(top_k.map(|top| top.recall * 9.0), [4.0, 7.0, 8.0, 8.0, 8.0]);

    // Six of the eight rows have a label.
    let top_k = multi_label().ranking.top_k;
    assert_close(top_k.map(|top| top.precision * 6.0), [4.0, 6.0, 6.0, 6.0, 6.0]);
    assert_close(top_k.map(|top| top.recall * 6.0), [0.0, 2.0, 4.0, 5.0, 5.0]);
}

#[test]
fn the_single_label_parent_is_the_one_with_most_probability_in_all() {
    let level = single_label().parents.unwrap();
    assert_close(
        [level.accuracy, level.macro_f1, level.micro_f1, level.weighted_f1],
        [0.77777778, 0.52525253, 0.77777778, 0.72727273],
    );
    assert_eq!(column(&level.labels, |it| it.label.clone()), ["x", "y", "z"]);
}

#[test]
fn the_multi_label_parents_are_those_of_the_chosen_labels() {
    let level = multi_label().parents.unwrap();
    assert_close(
        [level.accuracy, level.macro_f1, level.micro_f1, level.weighted_f1],
        [0.375, 0.46464646, 0.66666667, 0.62626263],
    );
}
