//! Model files that an earlier release wrote must open, and answer as they did. Never write those
//! in `tests/models` again: add a file when the format gains something.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use intent_model::Precision;
use serde_json::Value;

use crate::folder::Folder;

/// A token's weight is the difference of two probabilities.
const TOLERANCE: f64 = 2.0 * Precision::Int8.tolerance() as f64;

/// Every string, number and null by its path. Near ties may swap, so scores go by their label.
fn leaves(value: &Value, path: String) -> BTreeMap<String, &Value> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
        Value::Array(items) => (items.iter().enumerate())
            .map(|(at, item)| (item["label"].as_str().map_or(at.to_string(), String::from), item))
            .collect(),
        leaf => return [(path, leaf)].into(),
    };
    children.into_iter().flat_map(|(name, child)| leaves(child, format!("{path}/{name}"))).collect()
}

fn answers_as_it_did(name: &str) {
    let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/models");
    let (folder, model) = (Folder::new(), format!("{name}.safetensors"));
    fs::copy(kept.join(&model), folder.path(&model)).unwrap();
    let queries = fs::read(kept.join("queries.txt")).unwrap();
    let outcome = folder.pipe(&format!("predict {model} --top-k 0 --explain"), &queries);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);

    let answers = fs::read_to_string(kept.join(format!("{name}.jsonl"))).unwrap();
    let then = answers.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    let now = outcome.json_lines().into();
    let now = leaves(&now, String::new());
    for (path, then) in leaves(&then, String::new()) {
        let is_close = |(then, now): (f64, f64)| (then - now).abs() <= TOLERANCE;
        let holds = |now: &&Value| then.as_f64().zip(now.as_f64()).map_or(then == *now, is_close);
        assert!(
            now.get(&path).is_some_and(holds),
            "{path} was {then}, and is {:?}",
            now.get(&path)
        );
    }
}

#[test]
fn a_single_label_model_with_rules_and_a_taxonomy() {
    answers_as_it_did("single-label");
}

#[test]
fn a_multi_label_model_with_word_ngrams() {
    answers_as_it_did("multi-label");
}

#[test]
fn a_tagged_model_with_a_lexicon_a_tagger_and_chinese_words() {
    answers_as_it_did("tagged");
}
