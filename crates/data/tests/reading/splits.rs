//! Validation splits and folds.

use std::collections::HashSet;

use intent_data::{LabelledQueries, Split, stratified_folds, validation_split};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// So many distinct texts for each set of labels.
fn data(counts: &[(&str, usize)]) -> LabelledQueries {
    let labels = counts.iter().flat_map(|&(labels, count)| std::iter::repeat_n(labels, count));
    LabelledQueries::from_rows(
        labels.enumerate().map(|(n, labels)| (format!("query {n}"), labels.split_terminator('|'))),
    )
}

fn label_counts(data: &LabelledQueries, rows: &[usize]) -> Vec<usize> {
    let mut counts = vec![0; data.label_names().len()];
    rows.iter()
        .flat_map(|&row| data.row(row).labels)
        .for_each(|&label| counts[label as usize] += 1);
    counts
}

#[test]
fn each_label_gives_its_share_and_rare_labels_give_nothing() {
    let data = data(&[("a", 200), ("b", 50), ("c", 4)]);
    assert_eq!(label_counts(&data, &validation_split(&data, 0.2, 7).held_out), [40, 10, 0]);
    assert_eq!(label_counts(&data, &validation_split(&data, 1.0, 7).train), [1, 1, 4]);
}

#[test]
fn labels_that_come_together_each_give_their_share() {
    let data = data(&[("a", 100), ("a|b", 30), ("a|b|c", 10), ("", 20)]);
    let held_out = validation_split(&data, 0.1, 7).held_out;
    assert_eq!((label_counts(&data, &held_out), held_out.len()), (vec![14, 4, 1], 16));
    for fold in stratified_folds(&data, 5, 7).unwrap() {
        assert_eq!(label_counts(&data, &fold.held_out), [28, 8, 2]);
    }
}

#[test]
fn the_seed_alone_decides() {
    let data = data(&[("a", 100), ("b", 100)]);
    assert_eq!(validation_split(&data, 0.1, 1), validation_split(&data, 0.1, 1));
    assert_ne!(validation_split(&data, 0.1, 1), validation_split(&data, 0.1, 2));
    assert_eq!(stratified_folds(&data, 3, 1).unwrap(), stratified_folds(&data, 3, 1).unwrap());
}

#[test]
fn folds_need_a_query_each() {
    let data = data(&[("a", 1), ("b", 1), ("c", 1)]);
    assert!(stratified_folds(&data, 3, 0).unwrap().iter().all(|fold| fold.held_out.len() == 1));
    assert!(stratified_folds(&data, 1, 0).is_err());
    assert!(
        stratified_folds(&data, 4, 0)
            .unwrap_err()
            .to_string()
            .starts_with("cannot make 4 folds of 3")
    );
}

#[test]
fn random_data_never_has_a_text_on_both_sides() {
    for seed in 0..100 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let data = LabelledQueries::from_rows((0..rng.random_range(20..150)).map(|_| {
            let text =
                format!("{} {}", if rng.random() { "Q" } else { "q" }, rng.random_range(0..80));
            let labels: Vec<_> =
                (0..rng.random_range(0..3)).map(|_| rng.random_range(0..12).to_string()).collect();
            (text, labels)
        }));
        let texts = |rows: &[usize]| {
            rows.iter().map(|&row| data.row(row).text.to_lowercase()).collect::<HashSet<_>>()
        };
        let validation = validation_split(&data, rng.random(), seed);
        let folds = stratified_folds(&data, 4, seed).unwrap();

        for Split { train, held_out } in folds.iter().chain([&validation]) {
            assert!(texts(train).is_disjoint(&texts(held_out)));
            assert_eq!(train.len() + held_out.len(), data.len());
        }
        assert_eq!(data.select(&validation.train).label_names(), data.label_names());
        let mut held_out: Vec<_> = folds.into_iter().flat_map(|fold| fold.held_out).collect();
        held_out.sort_unstable();
        assert!(held_out.into_iter().eq(0..data.len()));
    }
}
