//! `intent cross-validate` and `intent sweep`.

use crate::folder::{Folder, field};

#[test]
fn cross_validation_scores_every_row_once() {
    let folder = Folder::new();
    // No fold can have learnt this label when its one row is held out.
    folder.write("lone.csv", "text,label\nzzz,lone\n");
    let summary = folder
        .succeed("cross-validate data.csv lone.csv --folds 3 --arch small.toml --threads 1 --json")
        .json();
    let folds = summary["folds"].as_array().unwrap();
    let values = |name| field(folds, name).into_iter().map(|value| value.as_f64().unwrap());
    assert_eq!(values("rows").sum::<f64>(), 91.0);
    assert_eq!(
        values("rows")
            .zip(values("accuracy"))
            .map(|(rows, share)| rows * share)
            .sum::<f64>()
            .round(),
        90.0
    );
    assert!(
        (summary["accuracy"].as_f64().unwrap() - values("accuracy").sum::<f64>() / 3.0).abs()
            < 1e-12
    );
}

#[test]
fn a_sweep_tabulates_the_others_when_one_architecture_fails() {
    let folder = Folder::new();
    let outcome = folder.run("sweep data.csv --arch rules,small.toml --threads 1 --keep models");
    outcome.assert_says(1, "rules: this architecture is rules alone");
    outcome.assert_prints(
        "architecture accuracy macro-F1 micro-F1 epochs size (MB) training (s) µs a query",
    );
    let row: Vec<&str> = outcome.stdout.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row[..2], ["small.toml", "100.00%"]);
    folder.succeed("inspect models/small.toml.safetensors");
}
