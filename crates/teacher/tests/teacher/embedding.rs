use std::fs;

use tch::{Kind, Tensor};

use crate::{edit_json, edit_tensors, embed, largest_difference, load, tiny_folder, tiny_teacher};

const QUERIES: [&str; 5] = ["the time in paris", "", "play music", "play jazz", "paris time"];

#[test]
fn batch_mates_change_nothing() {
    let teacher = tiny_teacher();
    let alone = Tensor::cat(&QUERIES.map(|query| embed(&teacher, &[query])), 0);
    assert!(largest_difference(&embed(&teacher, &QUERIES), &alone) < 1e-6);
    assert!(largest_difference(&alone.get(2), &alone.get(4)) > 0.01);
}

#[test]
fn rows_have_unit_length() {
    let teacher = tiny_teacher();
    let lengths = embed(&teacher, &QUERIES).norm_scalaropt_dim(2.0, [1], false);
    assert!(largest_difference(&lengths, &lengths.ones_like()) < 1e-6);
    assert_eq!(embed(&teacher, &[]).size(), [0, 32]);
}

#[test]
fn a_teacher_knows_its_size() {
    let teacher = tiny_teacher();
    assert_eq!((teacher.transformer().spec().width, teacher.layer_count()), (32, 2));
    assert_eq!(teacher.flops_a_token(), f64::from(2 * 2 * (4 * 32 * 32 + 2 * 32 * 64)));
}

#[test]
fn gradients_reach_only_unfrozen_layers() {
    let mut teacher = tiny_teacher();
    assert!(!embed(&teacher, &QUERIES).requires_grad());

    let every_layer = teacher.unfreeze_top(usize::MAX).unwrap();
    let top_layer = teacher.unfreeze_top(1).unwrap();
    assert_eq!(every_layer.len(), 2 * top_layer.len());
    embed(&teacher, &QUERIES).select(1, 0).sum(Kind::Float).backward();
    assert!(top_layer.iter().all(|weights| weights.grad().abs().max().double_value(&[]) > 0.0));
    assert!(every_layer[..top_layer.len()].iter().all(|weights| !weights.grad().defined()));
}

#[test]
fn a_small_step_changes_the_loss_as_its_gradient_says() {
    let mut teacher = tiny_teacher();
    let parameters = teacher.unfreeze_top(2).unwrap();
    let loss = || embed(&teacher, &QUERIES).select(1, 0).sum(Kind::Float);
    let before = loss();
    before.backward();

    let (rate, mut expected) = (1e-4, 0.0);
    for mut weights in parameters {
        let gradient = weights.grad();
        expected += rate * gradient.square().sum(Kind::Float).double_value(&[]);
        tch::no_grad(|| weights -= gradient * rate);
    }
    let found = (before - loss()).double_value(&[]);
    assert!((found / expected - 1.0).abs() < 0.02, "{found} against {expected}");
}

#[test]
fn impossible_ids_are_refused() {
    let teacher = tiny_teacher();
    let error = |ids: &[u32]| teacher.embed(&[&[2, 3], ids]).unwrap_err().to_string();
    assert!(error(&[]).contains("has 0 tokens"));
    assert!(error(&[2; 129]).contains("takes 1 to 128"));
    assert!(error(&[2, u32::MAX]).contains("beyond the transformer's vocabulary"));
}

#[test]
fn half_precision_weights_and_older_names_load() {
    let expected = embed(&tiny_teacher(), &QUERIES);
    for kind in [Kind::Half, Kind::BFloat16] {
        let folder = tiny_folder();
        edit_tensors(folder.path(), |name, tensor| {
            let name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
            (format!("bert.{name}"), tensor.to_kind(kind))
        });
        assert!(largest_difference(&embed(&load(folder.path()), &QUERIES), &expected) < 0.01);
    }
}

#[test]
fn roberta_counts_positions_from_past_its_padding_id() {
    let folder = tiny_folder();
    edit_json(&folder.path().join("config.json"), |config| {
        config["model_type"] = "xlm-roberta".into();
        config["pad_token_id"] = 1.into();
    });
    edit_tensors(folder.path(), |name, tensor| {
        let shift = if name.contains("position") { 2 } else { 0 };
        (name, tensor.roll([shift], [0]))
    });
    let expected = embed(&tiny_teacher(), &QUERIES);
    assert!(largest_difference(&embed(&load(folder.path()), &QUERIES), &expected) < 1e-6);
}

#[test]
fn the_pooling_file_can_choose_the_first_token() {
    let folder = tiny_folder();
    fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    let change_from_mean = |pooling: &str| {
        fs::write(folder.path().join("1_Pooling/config.json"), pooling).unwrap();
        let pooled = embed(&load(folder.path()), &QUERIES);
        largest_difference(&pooled, &embed(&tiny_teacher(), &QUERIES))
    };
    assert!(change_from_mean(r#"{"pooling_mode_cls_token": false}"#) < 1e-6);
    assert!(change_from_mean(r#"{"pooling_mode_cls_token": true}"#) > 0.1);
    assert!(change_from_mean(r#"{"pooling_mode": "cls"}"#) > 0.1);
}
