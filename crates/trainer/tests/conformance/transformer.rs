//! A saved transformer, against the teacher that it was made from.

use std::fs;

use intent_model::{
    AnyModel, DeviceChoice, Labels, Manifest, NetworkSpec, Runnable, TensorLibrary,
    TransformerModel,
};
use intent_teacher::{Teacher, write_random_teacher};
use intent_torch::{Libtorch, to_vec};
use tch::{Device, Tensor};

use crate::executors::{gap_between, logits};

const LIBTORCH: Libtorch = Libtorch { threads: 1 };
const QUERIES: [&str; 4] = ["time", "the time in paris , the long way round", "paris time", "zq"];

fn teacher(pooling: &str) -> Teacher {
    let folder = tempfile::tempdir().unwrap();
    write_random_teacher(folder.path(), &["the", "time", "in", "paris"], 1).unwrap();
    fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    let config = format!(r#"{{"pooling_mode": "{pooling}"}}"#);
    fs::write(folder.path().join("1_Pooling/config.json"), config).unwrap();
    Teacher::from_folder(folder.path(), Device::Cpu).unwrap()
}

/// Its logits are the teacher's embedding.
fn saved(teacher: &Teacher) -> TransformerModel {
    let weight = Tensor::eye(32, tch::kind::FLOAT_CPU);
    let bias = Tensor::zeros([32], tch::kind::FLOAT_CPU);
    let (spec, weights) = teacher.transformer().to_stored(weight, bias).unwrap();
    let labels =
        Labels { names: (10..42).map(|label| label.to_string()).collect(), ..Labels::default() };
    let manifest = Manifest::new(NetworkSpec::default(), labels).with_network(spec);
    TransformerModel::new(manifest, teacher.tokenizer_json().into(), weights.into()).unwrap()
}

fn logits_of(loaded: &Runnable, queries: &[&str]) -> Vec<f32> {
    let features = queries.iter().map(|query| loaded.encoder.features(query).unwrap());
    logits(&*loaded.executor, &Vec::from_iter(features))
}

#[test]
fn from_its_file_it_answers_as_the_teacher_did_whatever_its_batch_mates() {
    for teacher in ["mean", "cls"].map(teacher) {
        let ids = teacher.tokenize(&QUERIES).unwrap();
        let embedded = teacher.embed(&Vec::from_iter(ids.iter().map(Vec::as_slice))).unwrap();
        let expected = to_vec(&embedded).unwrap();

        let bytes = AnyModel::from(saved(&teacher)).to_bytes().unwrap();
        let model = AnyModel::from_bytes(&bytes).unwrap();
        assert!(model.to_bytes().unwrap() == bytes);
        let loaded = LIBTORCH.load(&model, DeviceChoice::Cpu).unwrap();
        let together = logits_of(&loaded, &QUERIES);
        assert!(gap_between(&expected, &together) < 0.005);
        let alone = QUERIES.map(|query| logits_of(&loaded, &[query])).concat();
        assert!(gap_between(&alone, &together) < 1e-6);

        let half = LIBTORCH.load_halved(&model, Device::Cpu).unwrap();
        assert_eq!(half.executor.describe(), "libtorch (cpu, f16)");
        assert!(gap_between(&together, &logits_of(&half, &QUERIES)) < 0.005);
    }
}

#[test]
fn a_manifest_or_tokenizer_that_does_not_fit_the_weights_is_refused() {
    let model = saved(&teacher("mean"));
    let refusal = |model: Result<TransformerModel, intent_model::ModelError>| match model {
        Ok(model) => LIBTORCH.load(&model.into(), DeviceChoice::Cpu).err().unwrap().to_string(),
        Err(error) => error.to_string(),
    };
    let remade = |tokenizer: &str, weights| {
        refusal(TransformerModel::new(model.manifest().clone(), tokenizer.into(), weights))
    };
    let mut infinite = model.weights().clone();
    infinite.encoder.values_mut().next().unwrap().bytes[1] = 0x7C;
    let cases = [
        (refusal(model.with_manifest(|it| it.network.heads = 0)), "impossible"),
        (refusal(model.with_manifest(|it| it.network.vocabulary = usize::MAX)), "piece table"),
        (refusal(model.with_manifest(|it| it.network.layers = usize::MAX)), "no tensor"),
        (refusal(model.with_manifest(|it| it.network.positions = 512)), "has shape [128, 32]"),
        (remade("{}", model.weights().clone().into()), "its transformer is unusable"),
        (remade(model.tokenizer(), infinite.into()), "not finite"),
    ];
    for (message, cause) in cases {
        assert!(message.contains(cause), "{message}");
    }
}
