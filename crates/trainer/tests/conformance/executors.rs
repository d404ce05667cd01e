//! The executors under comparison, and their answers.

use intent_classifier::to_probabilities;
use intent_engine::{Engine, EngineOptions, InstructionSet};
use intent_model::{DeviceChoice, Executor, Features, Model, Precision, Table};
use intent_text::Tokens;
use intent_torch::{BatchBuilder, Dropout, Network, TorchExecutor, to_vec};
use tch::{Device, Tensor};

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub probabilities: Vec<f32>,
    pub query_vector: Vec<f32>,
    pub attention: Vec<f32>,
}

pub fn libtorch(model: &Model) -> TorchExecutor {
    TorchExecutor::in_f32(model, DeviceChoice::Cpu, 1).unwrap()
}

/// Every query's logits, end to end, from the differentiable pass.
pub fn logits_in_training(model: &Model, queries: &[Features]) -> Vec<f32> {
    let table = |table: &Table| {
        Tensor::from_slice(&table.dequantise()).view([table.rows() as i64, table.width() as i64])
    };
    let (spec, weights) = (&model.manifest().network, model.weights());
    let network = Network::new(spec, model.encoder().dimensions(), &weights.parts, Device::Cpu);
    let batch = BatchBuilder::of(queries).send(Device::Cpu).unwrap();
    let embedded = batch.embed(&table(&weights.words), &table(&weights.bag)).unwrap();
    to_vec(&network.unwrap().forward(&batch, &embedded, Dropout::default()).unwrap().logits)
        .unwrap()
}

pub fn logits(executor: &dyn Executor, queries: &[Features]) -> Vec<f32> {
    let mut logits = Vec::new();
    executor.run(queries, &mut |output| logits.extend(output.logits)).unwrap();
    logits
}

/// An engine for each instruction set, with no word folded and with every word folded.
pub fn engines(model: &Model, precision: Precision) -> impl Iterator<Item = Engine> {
    InstructionSet::available().into_iter().flat_map(move |instruction_set| {
        [0, usize::MAX].map(|fold_budget| {
            Engine::new(model, EngineOptions { instruction_set, precision, fold_budget })
        })
    })
}

pub fn encode<'a>(model: &Model, queries: impl IntoIterator<Item = &'a str>) -> Vec<Features> {
    let encode = |query| {
        let (mut tokens, mut features) = (Tokens::default(), Features::default());
        model.encoder().pipeline().tokenize(query, &mut tokens);
        model.encoder().encode(&tokens, &mut features);
        features
    };
    queries.into_iter().map(encode).collect()
}

pub fn answers(model: &Model, executor: &dyn Executor, queries: &[Features]) -> Vec<Answer> {
    let (manifest, mut answers) = (model.manifest(), Vec::new());
    let run = executor.run(queries, &mut |output| {
        let mut probabilities = output.logits.to_vec();
        to_probabilities(&mut probabilities, manifest.labels.head, &manifest.calibration);
        answers.push(Answer {
            probabilities,
            query_vector: output.query_vector.into(),
            attention: output.attention.into(),
        });
    });
    run.unwrap();
    answers
}

/// The widest gap in one field of the answers. A NaN is wider than any number.
pub fn widest_gap(expected: &[Answer], actual: &[Answer], field: fn(&Answer) -> &[f32]) -> f32 {
    let values = |answers: &[Answer]| answers.iter().flat_map(field).copied().collect::<Vec<f32>>();
    gap_between(&values(expected), &values(actual))
}

pub fn gap_between(expected: &[f32], actual: &[f32]) -> f32 {
    assert_eq!(expected.len(), actual.len());
    expected.iter().zip(actual).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap_or(0.0)
}
