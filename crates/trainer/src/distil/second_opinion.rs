//! A network trained on the labels alone goes by the data's own wording where the teacher goes by
//! meaning. They make different mistakes, so together they teach better than either.

use intent_classifier::ClassifyError;
use intent_data::LabelledQueries;
use intent_model::{Head, Manifest, Model, Runnable};
use tch::{Device, Tensor};

use crate::checkpoint::{Checkpoints, Inputs};
use crate::fit::{Schedule, fit};
use crate::prepare::{Rows, prepare};
use crate::{Architecture, DEFAULT_PRESET, Event, Recipe, TrainError, finish};

/// The weights of the two opinions. They add up to more than 1, since agreement is evidence.
const TEACHER: f64 = 0.75;
const NETWORK: f64 = 0.5;

/// With fewer rows for each label, a network that starts from nothing has little to add.
const MIN_ROWS_A_LABEL: usize = 8;

/// Takes the teacher's `logits` for `queries`, and returns those for the student to learn.
pub fn blend(
    logits: Tensor,
    queries: &[String],
    student: &Manifest,
    recipe: &Recipe,
    data: &LabelledQueries,
    observe: &mut dyn FnMut(Event),
) -> Result<Tensor, TrainError> {
    let mut blended = logits.shallow_clone();
    let labels_given: usize = data.iter().map(|row| row.labels.len()).sum();
    if labels_given >= MIN_ROWS_A_LABEL * student.labels.names.len() {
        observe(Event::Note(
            "Training a network on the labels alone, for a second opinion.".into(),
        ));
        let network = from_labels(student, recipe, data, logits.device(), observe)?;
        let opinion = answer(&network, queries)?.f_to(logits.device())?;
        blended = logits.f_mul_scalar(TEACHER)?.f_add(&opinion.f_mul_scalar(NETWORK)?)?;
    }
    if student.labels.head == Head::Sigmoid {
        return Ok(blended);
    }
    // Only the teacher knows how familiar a query is, which it shows in the level of its logits.
    let levels = logits.f_logsumexp(1, true)?;
    Ok(blended.f_log_softmax(1, None)?.f_add(&levels.f_sub(&levels.f_mean(None)?)?)?)
}

fn from_labels(
    student: &Manifest,
    recipe: &Recipe,
    data: &LabelledQueries,
    device: Device,
    observe: &mut dyn FnMut(Event),
) -> Result<Model, TrainError> {
    let architecture = &Architecture::find(DEFAULT_PRESET)?;
    let recipe = &Recipe { min_count: recipe.min_count, ..Recipe::default() };
    let mut manifest = Manifest::new(architecture.network.clone(), student.labels.clone());
    (manifest.text, manifest.training.seed) = (student.text.clone(), student.training.seed);

    let rows = Rows { training: data, validation: &LabelledQueries::default() };
    let prepared = prepare(architecture, manifest, recipe, None, rows, &mut |_| {})?;
    let mut unsaved =
        Checkpoints::open(Inputs { architecture, recipe, data, validation: None }, observe)?;
    let schedule = Schedule::new(&prepared, &architecture.training);
    let fitted =
        fit(&prepared, &architecture.training, schedule, device, &mut unsaved, &mut |event| {
            if matches!(event, Event::Progress { .. }) {
                observe(event);
            }
        })?;
    finish::assemble(&prepared, fitted)
}

/// A row of logits for each query, and of zeros for one that the model cannot read.
fn answer(model: &Model, queries: &[String]) -> Result<Tensor, TrainError> {
    let Runnable { encoder, executor } = finish::on_the_engine(model);
    let labels = model.manifest().labels.names.len();
    let mut logits = vec![0.0; queries.len() * labels];
    for (query, row) in queries.iter().zip(logits.chunks_exact_mut(labels)) {
        let features = encoder.features(query);
        (executor.run(features.as_slice(), &mut |output| row.copy_from_slice(output.logits)))
            .map_err(ClassifyError::from)?;
    }
    Ok(Tensor::f_from_slice(&logits)?.f_view([-1, labels as i64])?)
}
