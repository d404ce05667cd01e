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
