//! `--arch transformer`: the fine-tuned teacher itself, saved as a model.

use intent_data::LabelledQueries;
use intent_model::{Manifest, TransformerModel, TransformerSpec};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::architecture::unusable;
use crate::distil::{Tutor, load_teacher};
use crate::prepare::{self, Rows};
use crate::train::{hold_out, note_merged_labels};
use crate::{Architecture, DEFAULT_PRESET, Event, Recipe, TrainError, finish};

/// Its name for `--arch`.
pub const TRANSFORMER: &str = "transformer";

const MAX_EPOCHS: usize = 1000;

/// Fine-tunes `recipe.teacher` on `data`, for `epochs` or else within a budget of arithmetic.
/// `validation` calibrates the probabilities. Only a recipe's labels, forcing rules, threshold,
/// seed, device and threads bear on a transformer.
pub fn train_transformer(
    recipe: &Recipe,
    epochs: Option<usize>,
    data: &LabelledQueries,
    validation: Option<&LabelledQueries>,
    observe: &mut dyn FnMut(Event),
) -> Result<TransformerModel, TrainError> {
    if epochs.is_some_and(|epochs| !(1..=MAX_EPOCHS).contains(&epochs)) {
        return Err(unusable(TRANSFORMER, format!("epochs must be from 1 to {MAX_EPOCHS}")));
    }
    let teacher = recipe.teacher.as_deref().ok_or(TrainError::TransformerWithoutTeacher)?;
    if let Some(rule) = recipe.rules.iter().find(|rule| !rule.force) {
        return Err(TrainError::TransformerWithFeatureRule { line: rule.line });
    }
    let device = intent_torch::select_device(recipe.device)?;
    intent_torch::limit_threads(recipe.threads);
    // Labels and rules are the same whatever the network.
    let compact = prepare::manifest(&Architecture::find(DEFAULT_PRESET)?, recipe, data)?;
    note_merged_labels(&compact.labels, recipe, observe);
    let split;
    let rows = match validation {
        Some(validation) => Rows { training: data, validation },
        None => {
            split = hold_out(data, recipe, observe);
            Rows { training: &split.0, validation: &split.1 }
        }
    };

    finish::check_rows(rows.validation, recipe.threshold)?;
    let teacher = load_teacher(teacher, device, observe)?;
    let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed);
    let tutor = Tutor::fine_tune(teacher, &compact.labels, rows, epochs, &mut rng, observe)?;
    let (teacher, weight, bias) = tutor.into_parts()?;
    let (spec, weights) = teacher.transformer().to_stored(weight, bias)?;

    let mut manifest: Manifest<TransformerSpec> = compact.with_network(spec);
    manifest.char_ngrams = None;
    manifest.training.architecture = TRANSFORMER.into();
    manifest.training.rows = rows.training.len();
    let model = TransformerModel::new(manifest, teacher.tokenizer_json().into(), weights.into())?;
    let words = teacher.whole_words();
    drop(teacher);
    finish::transformer(model, &words, rows, recipe, &mut |note| observe(Event::Note(note)))
}
