//! Gradient descent, with early stopping.

mod adamw;
mod ahead;
mod batches;
mod curriculum;
mod epoch;
mod gibberish;
mod initial;
mod learner;
mod loss;
mod misspell;
mod packing;
mod randomness;
mod replica;
mod schedule;
mod state;
mod stopping;
mod table;
mod targets;
mod validation;

use std::time::Instant;

use intent_model::{EpochRecord, Weights};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tch::Device;

use self::ahead::build_ahead;
pub use self::batches::shuffled_batches;
use self::curriculum::Curriculum;
pub use self::gibberish::gibberish;
use self::learner::Learner;
pub use self::loss::{cross_entropy, indicators};
use self::packing::Packer;
use self::randomness::{Purpose, Randomness};
pub use self::schedule::{Schedule, rate_at};
use self::state::State;
use self::stopping::Verdict;
use self::validation::Scorer;
use crate::checkpoint::Checkpoints;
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

/// What stays the same through a fit.
struct Course<'a> {
    prepared: &'a Prepared<'a>,
    curriculum: Curriculum<'a>,
    packer: &'a Packer<'a>,
    schedule: Schedule,
}

pub fn fit(
    prepared: &Prepared<'_>,
    settings: &Settings,
    schedule: Schedule,
    device: Device,
    checkpoints: &mut Checkpoints<'_>,
    observe: &mut dyn FnMut(Event),
) -> Result<Fitted, TrainError> {
    let Prepared { manifest, training, validation, .. } = prepared;
    tch::manual_seed(manifest.training.seed as i64);
    let mut rng = ChaCha8Rng::seed_from_u64(manifest.training.seed);
    let learner = Learner::new(prepared, settings, device, &mut rng)?;

    let packer = &Packer::new(prepared, settings, device);
    let course =
        Course { prepared, curriculum: Curriculum::new(prepared, settings), packer, schedule };
    let scorer = Scorer::new(packer, manifest.labels.head, settings.batch_size);
    let untrained_loss = scorer.score(&learner, training.iter().take(settings.batch_size))?.loss;
    let patience = (settings.patience * schedule.epochs as f64).ceil() as usize;
    let mut state = State::new(learner, patience, device)?;
    if let Some(path) = checkpoints.resume(|file| state.read(file))? {
        let (step, epoch) = (state.position.batches, state.position.epochs.len() + 1);
        let path = path.display();
        observe(Event::Note(format!("Resuming from {path}, after step {step} of epoch {epoch}.")));
    }

    for number in state.position.epochs.len() + 1..=schedule.last_epoch {
        let started = Instant::now();
        let training_loss = course.finish_epoch(&mut state, checkpoints, observe)?;
        let score = (validation.len() > 0).then(|| scorer.score(&state.learner, validation.iter()));
        let score = score.transpose()?;
        let record = EpochRecord {
            training_loss,
            validation_loss: score.map(|score| score.loss),
            validation_accuracy: score.map(|score| score.accuracy),
        };
        let is_sound = record.training_loss <= DIVERGED * untrained_loss.max(1.0)
            && record.validation_loss.is_none_or(f64::is_finite);
        if !is_sound {
            return Err(TrainError::Diverged { epoch: number });
        }
        state.position.epochs.push(record);
        observe(Event::Epoch { number, record, took: started.elapsed() });

        let verdict = score.map(|score| state.position.stopping.judge(score));
        let Verdict { keep, stop } = verdict.unwrap_or(Verdict { keep: true, stop: false });
        if keep {
            state.position.kept_epoch = number;
            // A table may be gigabytes: the old copy goes first, and none is made for nothing.
            state.kept.clear();
            if score.is_some() && !stop && number < schedule.last_epoch {
                state.kept = state.learner.snapshot()?;
            }
        }
        if stop {
            break;
        }
    }

    let State { position, mut learner, kept, .. } = state;
    learner.restore(kept)?;
    let weights = learner.weights(&prepared.spellings)?;
    Ok(Fitted { weights, epochs: position.epochs, kept_epoch: position.kept_epoch })
}

impl Course<'_> {
    /// Takes the steps that are left of the epoch, and returns its mean loss.
    fn finish_epoch(
        &self,
        state: &mut State<'_>,
        checkpoints: &mut Checkpoints<'_>,
        observe: &mut dyn FnMut(Event),
    ) -> Result<f64, TrainError> {
        let &Self { prepared, ref curriculum, packer, schedule } = self;
        let seed = prepared.manifest.training.seed;
        let randomness = Randomness { seed, epoch: state.position.epochs.len() };
        let (epoch, rows) = (curriculum.epoch(randomness), curriculum.rows_an_epoch());

        let shares = state.learner.shares();
        let pack = |index| {
            let (batch, mut rng) =
                (epoch.batch(index), randomness.generator(Purpose::Batch, index));
            let shares = batch.chunks(batch.len().div_ceil(shares));
            let shares = shares.map(|queries| packer.for_learning(queries, &mut rng));
            Ok((batch.len(), shares.collect::<Result<Vec<_>, _>>()?))
        };
        build_ahead(state.position.batches..epoch.batch_count(), pack, |_, (size, shares)| {
            let State { position, learner, loss, .. } = state;
            let midway = position.rows as f64 + size as f64 / 2.0;
            let rate = rate_at(midway / (rows * schedule.epochs) as f64);
            position.rows += size;
            position.batches += 1;
            position.steps += 1;
            *loss = loss.f_add(&learner.step(shares, rate, position.steps)?)?;

            observe(Event::Progress { done: position.rows, total: rows * schedule.last_epoch });
            checkpoints.save_if_due(prepared.lessons, |file| state.write(file), observe);
            Ok(())
        })?;

        let loss = state.loss.f_double_value(&[])?;
        (state.loss, state.position.batches) = (state.loss.f_zeros_like()?, 0);
        Ok(loss / rows as f64)
    }
}
