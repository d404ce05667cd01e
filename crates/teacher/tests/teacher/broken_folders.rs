use std::fs;
use std::path::Path;

use intent_teacher::Teacher;
use serde_json::json;
use tch::Device;

use crate::{edit_json, edit_tensors, tiny_folder};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

#[track_caller]
fn assert_refused(damage: impl FnOnce(&Path), expected: &str) {
    let folder = tiny_folder();
    damage(folder.path());
    let error = Teacher::from_folder(folder.path(), Device::Cpu).err().expect(expected).to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn a_missing_file_is_named() {
    for file in FILES {
        assert_refused(|folder| fs::remove_file(folder.join(file)).unwrap(), &format!("{file}: a"));
    }
}

#[test]
fn a_file_cut_short_is_named() {
    for (file, percent) in FILES.into_iter().flat_map(|file| [(file, 0), (file, 1), (file, 90)]) {
        let cut = |folder: &Path| {
            let bytes = fs::read(folder.join(file)).unwrap();
            fs::write(folder.join(file), &bytes[..bytes.len() * percent / 100]).unwrap();
        };
        assert_refused(cut, &format!("{file} is unusable"));
    }
}

#[test]
fn a_false_config_is_refused_without_being_believed() {
    for (field, value, expected) in [
        ("model_type", json!("mpnet"), "`mpnet`, but must be bert, roberta or xlm-roberta"),
        ("hidden_act", json!("relu"), "hidden_act is `relu`"),
        ("position_embedding_type", json!("relative_key"), "must be absolute"),
        ("num_attention_heads", json!(0), "one of them is zero"),
        ("num_attention_heads", json!(5), "do not divide the width"),
        ("max_position_embeddings", json!(1), "too few positions"),
        ("layer_norm_eps", json!(-1), "epsilon"),
        ("num_hidden_layers", json!(u64::MAX), "no tensor `encoder.layer.2."),
        ("vocab_size", json!(u64::MAX), "the configuration implies"),
        ("intermediate_size", json!(1_u64 << 40), "has shape [64, 32]"),
        ("hidden_size", json!(-32), "config.json is unusable"),
    ] {
        let falsify =
            |folder: &Path| edit_json(&folder.join("config.json"), |config| config[field] = value);
        assert_refused(falsify, expected);
    }
}

#[test]
fn weights_that_are_not_numbers_are_refused() {
    let spoil = |folder: &Path| edit_tensors(folder, |name, tensor| (name, tensor.log()));
    assert_refused(spoil, "finite floating-point numbers");
}

#[test]
fn a_larger_models_tokenizer_is_refused() {
    let extend = |folder: &Path| {
        edit_json(&folder.join("tokenizer.json"), |tokenizer| {
            let vocabulary = &mut tokenizer["model"]["vocab"];
            vocabulary["extra"] = vocabulary.as_object().unwrap().len().into();
        });
    };
    assert_refused(extend, "but the model has only");
}
