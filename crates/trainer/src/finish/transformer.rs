//! Calibrates and validates a transformer as it is stored, with its weights rounded.

use intent_classifier::{Classifier, LoadError};
use intent_data::LabelledQueries;
use intent_model::{AnyEncoder, AnyModel, DeviceChoice, TensorLibrary, TransformerModel};
use intent_torch::Libtorch;

use super::calibration::{self, Level};
use super::{precision, validation_figures};
use crate::prepare::{Rows, alphabet};
use crate::{Recipe, TrainError};

/// `words` are the tokenizer's, for the probes.
pub fn transformer(
    model: TransformerModel,
    words: &[String],
    Rows { training, validation }: Rows<'_>,
    recipe: &Recipe,
    note: &mut dyn FnMut(String),
) -> Result<TransformerModel, TrainError> {
    let libtorch = Libtorch { threads: recipe.threads };
    let load = |model: &TransformerModel, device| {
        let model = AnyModel::from(model.clone());
        Ok::<_, LoadError>((libtorch.load(&model, device)?, model.manifest()))
    };
    let classifier = |model: &TransformerModel, device| {
        load(model, device).and_then(|(loaded, manifest)| Classifier::from_parts(manifest, loaded))
    };

    let (loaded, manifest) = load(&model, recipe.device)?;
    let validation = readable(&loaded.encoder, validation, note);
    let level = Level::Familiarity { alphabet: &alphabet(training) };
    let calibration =
        calibration::fit(&manifest, &loaded, level, &validation, recipe.threshold, note)?;
    drop(loaded);
    let model = model.with_manifest(|manifest| manifest.calibration = calibration)?;

    // The CPU even after training on a GPU, whose products are less exact.
    let words = words.iter().map(String::as_str).collect();
    let probes = precision::probes(words, &classifier(&model, DeviceChoice::Cpu)?)?;
    let model = model.with_manifest(|manifest| manifest.probes = probes)?;
    let figures = validation_figures(&classifier(&model, recipe.device)?, &validation)?;
    Ok(model.with_manifest(|manifest| manifest.training.validation = figures)?)
}

/// The rows that the model will answer, shortest first so that little is padding.
fn readable(
    encoder: &AnyEncoder,
    data: &LabelledQueries,
    note: &mut dyn FnMut(String),
) -> LabelledQueries {
    let read = |row| Some((encoder.features(data.row(row).text)?.len(), row));
    let mut rows = Vec::from_iter((0..data.len()).filter_map(read));
    if let left_out @ 1.. = data.len() - rows.len() {
        note(format!("Leaving out {left_out} validation rows that are blank or too long."));
    }
    rows.sort_unstable();
    data.select(&Vec::from_iter(rows.into_iter().map(|(_, row)| row)))
}
