//! Teaches the teacher the user's labels.

use intent_data::LabelledQueries;
use intent_model::{Head, Labels};
use intent_teacher::Teacher;
use intent_text::normalise;
use intent_torch::unit_rows;
use rand::Rng;
use rand::seq::SliceRandom;
use tch::{COptimizer, Device, TchError, Tensor};

use super::embed::{budget, embed_all, flops_a_query};
use crate::fit::{cross_entropy, indicators, rate_at, shuffled_batches};
use crate::prepare::Rows;
use crate::{Event, TrainError};

const EPOCHS: usize = 4;
/// Small data gets more epochs, to reach this many steps.
const MIN_STEPS: usize = 150;
const BATCH_SIZE: usize = 64;
const ENCODER_RATE: f64 = 1.5e-4;
const HEAD_RATE: f64 = 2e-3;

/// The head reads the unit-length embedding times this.
const SHARPNESS: f64 = 20.0;

/// The rows that start the head, for each label, and the most that score the teacher.
const ROWS_A_CENTROID: usize = 20;
const MAX_SCORED_ROWS: usize = 3000;

/// A teacher with a head for the user's labels.
pub struct Tutor {
    teacher: Teacher,
    weight: Tensor,
    bias: Tensor,
}

/// A normalised query, and its labels as the model numbers them.
struct Row {
    text: String,
    labels: Vec<usize>,
}

impl Tutor {
    /// `epochs` replaces the usual number of steps, and the cap on them.
    pub fn fine_tune(
        mut teacher: Teacher,
        labels: &Labels,
        rows: Rows<'_>,
        epochs: Option<usize>,
        rng: &mut impl Rng,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Self, TrainError> {
        // The lower layers hold what all text shares, and freezing them spares their gradients.
        let layers = teacher.layer_count() / 2 + 1;
        let passes = 1.0 + 2.0 * layers as f64 / teacher.layer_count() as f64;
        let texts = Vec::from_iter(rows.training.iter().map(|row| row.text));
        let affordable = (budget(&teacher) / (passes * flops_a_query(&teacher, &texts)?)) as usize;
        let steps =
            (EPOCHS * texts.len() / BATCH_SIZE).max(MIN_STEPS).min(affordable.div_ceil(BATCH_SIZE));
        let steps = epochs.map_or(steps, |epochs| (epochs * texts.len()).div_ceil(BATCH_SIZE));
        observe(Event::Note(format!(
            "Fine-tuning the teacher's top {layers} layers for {steps} steps."
        )));

        let training = sample_rows(rows.training, labels, steps * BATCH_SIZE, rng);
        let (weight, bias) = centroid_head(&teacher, labels, &training)?;
        let encoder = teacher.unfreeze_top(layers)?;
        let tutor = Self {
            teacher,
            weight: weight.f_set_requires_grad(true)?,
            bias: bias.f_set_requires_grad(true)?,
        };
        tutor.descend(&encoder, labels, &training, steps, rng, observe)?;

        let validation = sample_rows(rows.validation, labels, MAX_SCORED_ROWS, rng);
        if labels.head == Head::Softmax && !validation.is_empty() {
            let accuracy = 100.0 * tutor.accuracy(&validation)?;
            observe(Event::Note(format!("The teacher's validation accuracy is {accuracy:.2}%.")));
        }
        Ok(tutor)
    }

    pub fn teacher(&self) -> &Teacher {
        &self.teacher
    }

    /// The teacher, and the weight and bias that turn its embedding into logits.
    pub fn into_parts(self) -> Result<(Teacher, Tensor, Tensor), TchError> {
        Ok((self.teacher, self.weight.f_mul_scalar(SHARPNESS)?, self.bias))
    }

    pub fn logits(&self, embeddings: &Tensor) -> Result<Tensor, TchError> {
        embeddings.f_mul_scalar(SHARPNESS)?.f_linear(&self.weight, Some(&self.bias))
    }

    fn descend(
        &self,
        encoder: &[Tensor],
        labels: &Labels,
        rows: &[Row],
        steps: usize,
        rng: &mut impl Rng,
        observe: &mut dyn FnMut(Event),
    ) -> Result<(), TrainError> {
        let mut optimiser = COptimizer::adamw(ENCODER_RATE, 0.9, 0.999, 0.01, 1e-8, false)?;
        encoder.iter().try_for_each(|tensor| optimiser.add_parameters(tensor, 0))?;
        [&self.weight, &self.bias]
            .into_iter()
            .try_for_each(|tensor| optimiser.add_parameters(tensor, 1))?;
        let tokens =
            self.teacher.tokenize(&Vec::from_iter(rows.iter().map(|row| row.text.as_str())))?;

        for (step, batch) in batches(&tokens, steps, rng).into_iter().enumerate() {
            let embeddings =
                self.teacher.embed(&Vec::from_iter(batch.iter().map(|&row| &tokens[row][..])))?;
            let logits = self.logits(&embeddings)?;
            let targets = targets(batch.iter().map(|&row| &rows[row]), labels, logits.device())?;
            let loss = cross_entropy(&logits, &targets, labels.head)?;
            optimiser.zero_grad()?;
            loss.f_div_scalar(BATCH_SIZE as f64)?.f_backward()?;
            let rate = rate_at((step as f64 + 0.5) / steps as f64);
            optimiser.set_learning_rate_group(0, rate * ENCODER_RATE)?;
            optimiser.set_learning_rate_group(1, rate * HEAD_RATE)?;
            optimiser.step()?;
            observe(Event::Progress { done: step + 1, total: steps });
        }
        Ok(())
    }

    fn accuracy(&self, rows: &[Row]) -> Result<f64, TrainError> {
        let texts = Vec::from_iter(rows.iter().map(|row| &row.text));
        let logits = self.logits(&embed_all(&self.teacher, &texts, &mut |_| {})?)?;
        let chosen = Vec::<i64>::try_from(logits.f_argmax(1, false)?)?;
        let right =
            rows.iter().zip(chosen).filter(|(row, chosen)| row.labels == [*chosen as usize]);
        Ok(right.count() as f64 / rows.len() as f64)
    }
}

/// At most `most` rows, in random order. Each label's first few come before any label's others,
/// so a sample of huge data still has its rare labels.
fn sample_rows(
    data: &LabelledQueries,
    labels: &Labels,
    most: usize,
    rng: &mut impl Rng,
) -> Vec<Row> {
    let ids = Vec::from_iter(data.label_names().iter().map(|name| labels.trained_as(name)));
    let mut order = Vec::from_iter(data.iter());
    order.shuffle(rng);
    let mut seen = vec![0; ids.len()];
    let (first, others): (Vec<_>, Vec<_>) = order.into_iter().partition(|row| {
        row.labels.iter().for_each(|&label| seen[label as usize] += 1);
        row.labels.iter().any(|&label| seen[label as usize] <= ROWS_A_CENTROID)
    });
    let rows = first.into_iter().chain(others).take(most).map(|row| Row {
        text: normalise(row.text),
        labels: row.labels.iter().filter_map(|&label| Some(ids[label as usize]?.index())).collect(),
    });
    rows.collect()
}

/// A head that starts as a nearest-centroid classifier, so that the encoder's first gradients
/// are not noise.
fn centroid_head(
    teacher: &Teacher,
    labels: &Labels,
    rows: &[Row],
) -> Result<(Tensor, Tensor), TrainError> {
    let rows = &rows[..rows.len().min(ROWS_A_CENTROID * labels.names.len())];
    let embeddings =
        embed_all(teacher, &Vec::from_iter(rows.iter().map(|row| &row.text)), &mut |_| {})?;
    let mean = embeddings.f_mean_dim(0, false, None)?;
    let targets = targets(rows.iter(), labels, embeddings.device())?;
    let weight = unit_rows(&targets.f_tr()?.f_matmul(&embeddings.f_sub(&mean)?)?)?;
    let centring = weight.f_mv(&mean)?.f_mul_scalar(-SHARPNESS)?;
    let bias = match labels.head {
        Head::Softmax => centring,
        Head::Sigmoid => centring.f_add(&targets.f_mean_dim(0, false, None)?.f_logit(1e-3)?)?,
    };
    Ok((weight, bias))
}

fn targets<'a>(
    rows: impl ExactSizeIterator<Item = &'a Row>,
    labels: &Labels,
    device: Device,
) -> Result<Tensor, TchError> {
    indicators(rows.map(|row| row.labels.iter().copied()), labels.names.len(), device)
}

/// `steps` batches of rows of similar length, going round the rows as often as that takes.
fn batches(tokens: &[Vec<u32>], steps: usize, rng: &mut impl Rng) -> Vec<Vec<usize>> {
    let mut batches = Vec::new();
    while batches.len() < steps {
        batches.extend(shuffled_batches(
            0..tokens.len(),
            |&row| tokens[row].len(),
            BATCH_SIZE,
            rng,
        ));
    }
    batches.truncate(steps);
    batches
}
