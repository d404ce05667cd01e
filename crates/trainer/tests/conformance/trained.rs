//! Real models on real queries, where rounding can cost accuracy.

use std::path::Path;

use intent_classifier::ranked;
use intent_data::{LabelledQueries, ReadOptions, read_labelled};
use intent_model::{Executor, Precision};
use intent_trainer::{Architecture, Recipe, train};

use crate::executors::{Answer, answers, encode, engines, libtorch, widest_gap};

fn clinc150(file: &str) -> LabelledQueries {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/clinc150");
    read_labelled(&[folder.join(file)], &ReadOptions::default()).unwrap()
}

fn accuracy(answers: &[Answer], data: &LabelledQueries) -> f64 {
    let is_right = |(answer, row): &(&Answer, intent_data::Row<'_>)| {
        ranked(&answer.probabilities, 1) == [row.labels[0] as usize]
    };
    answers.iter().zip(data.iter()).filter(is_right).count() as f64 / data.len() as f64
}

fn assert_keeps_its_answers(preset: &str) {
    let mut architecture = Architecture::find(preset).unwrap();
    architecture.training.epochs = 5;
    let (training, validation, test) =
        (clinc150("train.tsv"), clinc150("valid.tsv"), clinc150("test.tsv"));
    let model = train(&architecture, &Recipe::default(), &training, Some(&validation), &mut |_| {})
        .unwrap();
    assert_eq!(model.manifest().labels.names, test.label_names());

    let queries = encode(&model, test.iter().map(|row| row.text));
    let expected = answers(&model, &libtorch(&model), &queries);
    assert!(accuracy(&expected, &test) > 0.85);
    for precision in [model.manifest().precision, Precision::F32] {
        for engine in engines(&model, precision) {
            let actual = answers(&model, &engine, &queries);
            let gap = widest_gap(&expected, &actual, |answer| &answer.probabilities);
            let change = accuracy(&actual, &test) - accuracy(&expected, &test);
            let summary = format!(
                "{preset} on {}: probabilities differ by {gap}, accuracy by {change}",
                engine.describe()
            );
            println!("{summary}");
            assert!(gap <= precision.tolerance() && change.abs() <= 0.001, "{summary}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_trained_default_keeps_its_answers_on_the_engine() {
    assert_keeps_its_answers(intent_trainer::DEFAULT_PRESET);
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_trained_cnn_keeps_its_answers_on_the_engine() {
    assert_keeps_its_answers("cnn-123");
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_trained_bilstm_keeps_its_answers_on_the_engine() {
    assert_keeps_its_answers("bilstm");
}
