//! Gradient descent, with early stopping.

mod batches;
mod curriculum;
mod gibberish;
mod initial;
mod learner;
mod loss;
mod misspell;
mod schedule;
mod spellings;
mod stopping;
mod table;
mod validation;

use intent_model::{EpochRecord, Weights};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tch::{Device, Kind, Tensor};

pub use self::batches::shuffled_batches;
use self::curriculum::Curriculum;
use self::learner::Learner;
pub use self::loss::{cross_entropy, indicators};
pub use self::schedule::{Schedule, rate_at};
use self::stopping::EarlyStopping;
use crate::prepare::Prepared;
use crate::{Event, Settings, TrainError};

/// An epoch whose loss is this many times that of the untrained network has diverged.
const DIVERGED: f64 = 20.0;

pub struct Fitted {
    pub weights: Weights,
    pub epochs: Vec<EpochRecord>,
    /// Counts from 1.
    pub kept_epoch: usize,
}

pub fn fit(
    prepared: &Prepared<'_>,
    settings: &Settings,
    schedule: Schedule,
    device: Device,
    observe: &mut dyn FnMut(Event),
) -> Result<Fitted, TrainError> {
    let seed = prepared.manifest.training.seed;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    tch::manual_seed(seed as i64);
    let mut learner = Learner::new(prepared, settings, device, &mut rng)?;

    let Prepared { training, validation, .. } = prepared;
    let curriculum = Curriculum::new(prepared, settings);
    let (mut done, rows) = (0, curriculum.rows_an_epoch());
    let untrained_loss =
        validation::score(&learner, &training[..training.len().min(settings.batch_size)])?.loss;
    let mut stopping =
        EarlyStopping::new((settings.patience * schedule.epochs as f64).ceil() as usize);
    let (mut epochs, mut kept) = (Vec::new(), None);

    for number in 1..=schedule.last_epoch {
        // Summed on the device, so that no step waits to read it.
        let mut loss = Tensor::f_zeros([], (Kind::Double, device))?;
        let made_up = curriculum.make_up(&mut rng);
        let examples = curriculum.labelled.iter().chain(&made_up);
        for batch in
            shuffled_batches(examples, |row| row.features.len(), settings.batch_size, &mut rng)
        {
            let rate =
                rate_at((done as f64 + batch.len() as f64 / 2.0) / (rows * schedule.epochs) as f64);
            loss = loss.f_add(&learner.step(&batch, rate, &mut rng)?)?;
            done += batch.len();
            observe(Event::Progress { done, total: rows * schedule.last_epoch });
        }

        let score = (!validation.is_empty())
            .then(|| validation::score(&learner, validation))
            .transpose()?;
        let record = EpochRecord {
            training_loss: loss.f_double_value(&[])? / rows as f64,
            validation_loss: score.map(|score| score.loss),
            validation_accuracy: score.map(|score| score.accuracy),
        };
        let is_sound = record.training_loss <= DIVERGED * untrained_loss.max(1.0)
            && record.validation_loss.is_none_or(f64::is_finite);
        if !is_sound {
            return Err(TrainError::Diverged { epoch: number });
        }
        epochs.push(record);
        observe(Event::Epoch { number, record });

        if let Some(verdict) = score.map(|score| stopping.judge(score)) {
            if verdict.keep {
                kept = Some((number, learner.snapshot()?));
            }
            if verdict.stop {
                break;
            }
        }
    }

    if let Some((_, snapshot)) = &kept {
        learner.restore(snapshot)?;
    }
    let kept_epoch = kept.map_or(epochs.len(), |(number, _)| number);
    Ok(Fitted { weights: learner.weights()?, epochs, kept_epoch })
}
