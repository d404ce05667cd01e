//! From fitted weights to a model fit to serve. Everything here sees the quantised tables.

mod abstention;
mod background;
mod calibration;
mod label_thresholds;
mod precision;
mod scores;
mod temperature;
mod transformer;

use intent_classifier::Classifier;
use intent_data::LabelledQueries;
use intent_engine::{Engine, EngineOptions};
use intent_evaluation::{Evaluation, evaluate};
use intent_model::{AnyModel, DeviceChoice, Model, Runnable, ValidationFigures};
use intent_torch::TorchExecutor;

use self::calibration::Level;
pub use self::calibration::check_rows;
pub use self::transformer::transformer;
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

pub fn on_the_engine(model: &Model) -> Runnable {
    Runnable::compact(model, Box::new(Engine::new(model, EngineOptions::for_model(model))))
}

pub fn calibrate(
    model: Model,
    prepared: &Prepared<'_>,
    validation: &LabelledQueries,
    threshold: Threshold,
    note: &mut dyn FnMut(String),
) -> Result<Model, TrainError> {
    let engine = on_the_engine(&model);
    let manifest = AnyModel::from(model.clone()).manifest();
    let level = match prepared.is_wholly_taught() {
        true => Level::Familiarity { alphabet: &prepared.alphabet },
        false => Level::Arbitrary,
    };
    let calibration = calibration::fit(&manifest, &engine, level, validation, threshold, note)?;
    Ok(model.with_manifest(|manifest| manifest.calibration = calibration)?)
}

/// Also stores the probes, and checks that the engine reproduces them.
pub fn choose_precision(model: Model, rows: Rows<'_>, threads: usize) -> Result<Model, TrainError> {
    // The CPU even after training on a GPU, whose products are less exact.
    let libtorch = TorchExecutor::in_f32(&model, DeviceChoice::Cpu, threads)?;
    let reference = Classifier::with_executor(&model, Box::new(libtorch))?;
    let probes = precision::probes(model.encoder().vocabulary().words(), &reference)?;
    let precision = precision::cheapest(&model, &probes, rows)?;
    let model = model
        .with_manifest(|manifest| (manifest.probes, manifest.precision) = (probes, precision))?;
    Classifier::new(&model)?;
    Ok(model)
}

pub fn record_validation(model: Model, validation: &LabelledQueries) -> Result<Model, TrainError> {
    let figures = validation_figures(&Classifier::new(&model)?, validation)?;
    Ok(model.with_manifest(|manifest| manifest.training.validation = figures)?)
}

fn validation_figures(
    classifier: &Classifier,
    validation: &LabelledQueries,
) -> Result<Option<ValidationFigures>, TrainError> {
    if validation.is_empty() {
        return Ok(None);
    }
    let Evaluation { rows, accuracy, macro_f1, .. } = evaluate(classifier, validation)?;
    Ok(Some(ValidationFigures { rows, accuracy, macro_f1 }))
}
