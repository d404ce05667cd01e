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

/// The lessons blended at once. All of them would take several copies of the logits.
const BLOCK_LESSONS: usize = 1024;

/// Turns the teacher's `logits` for `queries` into those for the student to learn.
pub fn blend(
    logits: &Tensor,
    queries: &[String],
    student: &Manifest,
    recipe: &Recipe,
    data: &LabelledQueries,
    observe: &mut dyn FnMut(Event),
) -> Result<(), TrainError> {
    let labels_given: usize = data.iter().map(|row| row.labels.len()).sum();
    let labels = student.labels.names.len();
    let mut network = None;
    if labels_given >= MIN_ROWS_A_LABEL * labels {
        observe(Event::Note(
            "Training a network on the labels alone, for a second opinion.".into(),
        ));
        let model = from_labels(student, recipe, data, logits.device(), observe)?;
        network = Some(finish::on_the_engine(&model));
    }

    // Only the teacher knows how familiar a query is, which it shows in the level of its logits.
    let blocks = logits.f_split(BLOCK_LESSONS as i64, 0)?;
    let levels = blocks.iter().map(|block| block.f_logsumexp(1, true));
    let levels = Tensor::f_cat(&levels.collect::<Result<Vec<_>, _>>()?, 0)?;
    let levels = levels.f_sub(&levels.f_mean(None)?)?.f_split(BLOCK_LESSONS as i64, 0)?;

    for ((mut block, levels), queries) in
        blocks.into_iter().zip(levels).zip(queries.chunks(BLOCK_LESSONS))
    {
        if let Some(network) = &network {
            let opinion = answer(network, labels, queries)?.f_to(logits.device())?;
            let _ = block.f_mul_scalar_(TEACHER)?.f_add_(&opinion.f_mul_scalar(NETWORK)?)?;
        }
        if student.labels.head == Head::Softmax {
            block.f_copy_(&block.f_log_softmax(1, None)?.f_add(&levels)?)?;
        }
    }
    Ok(())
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
fn answer(network: &Runnable, labels: usize, queries: &[String]) -> Result<Tensor, TrainError> {
    let Runnable { encoder, executor } = network;
    let mut logits = vec![0.0; queries.len() * labels];
    for (query, row) in queries.iter().zip(logits.chunks_exact_mut(labels)) {
        let features = encoder.features(query);
        (executor.run(features.as_slice(), &mut |output| row.copy_from_slice(output.logits)))
            .map_err(ClassifyError::from)?;
    }
    Ok(Tensor::f_from_slice(&logits)?.f_view([-1, labels as i64])?)
}
