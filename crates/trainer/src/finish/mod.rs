//! From fitted weights to a model fit to serve. Everything here sees the quantised tables.

mod abstention;
mod calibration;
mod label_thresholds;
mod precision;
mod scores;
mod temperature;

use intent_classifier::Classifier;
use intent_data::LabelledQueries;
use intent_evaluation::{Evaluation, evaluate};
use intent_model::{DeviceChoice, Model, ValidationFigures};
use intent_torch::TorchExecutor;

use crate::fit::Fitted;
use crate::prepare::{Prepared, Rows};
use crate::{Threshold, TrainError};

pub fn assemble(prepared: &Prepared<'_>, fitted: Fitted) -> Result<Model, TrainError> {
    let mut manifest = prepared.manifest.clone();
    manifest.training.rows = prepared.training.len();
    manifest.training.epochs = fitted.epochs;
    manifest.training.kept_epoch = fitted.kept_epoch;
    Ok(Model::new(manifest, prepared.encoder.vocabulary().clone(), fitted.weights)?)
}

pub fn calibrate(
    model: Model,
    validation: &LabelledQueries,
    threshold: Threshold,
    note: &mut dyn FnMut(String),
) -> Result<Model, TrainError> {
    let calibration = calibration::fit(&model, validation, threshold, note)?;
    Ok(model.with_manifest(|manifest| manifest.calibration = calibration)?)
}

/// Also stores the probes, and checks that the engine reproduces them.
pub fn choose_precision(model: Model, rows: Rows<'_>, threads: usize) -> Result<Model, TrainError> {
    // The CPU even after training on a GPU, whose products are less exact.
    let libtorch = TorchExecutor::spawn(&model, DeviceChoice::Cpu, threads)?;
    let probes =
        precision::probes(&model, &Classifier::with_executor(&model, Box::new(libtorch))?)?;
    let precision = precision::cheapest(&model, &probes, rows)?;
    let model = model
        .with_manifest(|manifest| (manifest.probes, manifest.precision) = (probes, precision))?;
    Classifier::new(&model)?;
    Ok(model)
}

pub fn record_validation(model: Model, validation: &LabelledQueries) -> Result<Model, TrainError> {
    if validation.is_empty() {
        return Ok(model);
    }
    let Evaluation { rows, accuracy, macro_f1, .. } =
        evaluate(&Classifier::new(&model)?, validation)?;
    let figures = ValidationFigures { rows, accuracy, macro_f1 };
    Ok(model.with_manifest(|manifest| manifest.training.validation = Some(figures))?)
}
