use std::path::Path;

use anyhow::{Context, Result};
use intent_classifier::Classifier;
use intent_model::Model;

/// A model file on the CPU engine, checked as the server would check it.
pub fn load_classifier(path: &Path) -> Result<Classifier> {
    classifier_of(&Model::read(path)?, path)
}

pub fn classifier_of(model: &Model, path: &Path) -> Result<Classifier> {
    Classifier::new(model).with_context(|| format!("refusing the model {}", path.display()))
}

pub fn classifier_from_bytes(bytes: &[u8]) -> Result<Classifier> {
    Ok(Classifier::new(&Model::from_bytes(bytes)?)?)
}

/// For the registry, which asks only why a version would be refused.
pub fn check_as_a_server_would(bytes: &[u8]) -> Result<(), String> {
    classifier_from_bytes(bytes).map(drop).map_err(|error| error.to_string())
}
