use std::path::Path;
use std::thread;

use anyhow::{Context, Result};
use intent_classifier::Classifier;
use intent_model::{AnyModel, DeviceChoice, TensorLibrary};
use intent_torch::Libtorch;

/// A model file on the CPU, checked as the server would check it.
pub fn load_classifier(path: &Path) -> Result<Classifier> {
    classifier_of(&AnyModel::read(path)?, path)
}

pub fn classifier_of(model: &AnyModel, path: &Path) -> Result<Classifier> {
    on_the_cpu(model).with_context(|| refusal(path))
}

pub fn refusal(path: &Path) -> String {
    format!("refusing the model {}", path.display())
}

pub fn classifier_from_bytes(bytes: Vec<u8>) -> Result<Classifier> {
    on_the_cpu(&AnyModel::from_shared(&bytes.into())?)
}

/// For the registry, which asks only why a version would be refused.
pub fn check_as_a_server_would(bytes: Vec<u8>) -> Result<(), String> {
    classifier_from_bytes(bytes).map(drop).map_err(|error| error.to_string())
}

fn on_the_cpu(model: &AnyModel) -> Result<Classifier> {
    Ok(match model {
        AnyModel::Compact(model) => Classifier::new(model)?,
        AnyModel::Transformer(_) => {
            let libtorch = Libtorch { threads: thread::available_parallelism()?.get() };
            Classifier::from_parts(model.manifest(), libtorch.load(model, DeviceChoice::Cpu)?)?
        }
    })
}
