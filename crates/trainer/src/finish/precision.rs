//! Keeps the CPU engine's answers close to libtorch's: now, and wherever the model is loaded.

use intent_classifier::{Classifier, Limits, largest_difference};

use intent_engine::{Engine, EngineOptions};
use intent_model::{Model, Precision, Probe};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::TrainError;
use crate::prepare::Rows;

/// The known words in each probe.
const PROBE_LENGTHS: [usize; 4] = [0, 1, 4, 9];

/// The real queries on which a precision is tried.
const TRIAL_QUERIES: usize = 2000;

/// The share of its tolerance that a precision may use in the trial, since other queries will
/// find larger errors.
const MARGIN: f32 = 2.0 / 3.0;

/// Random `words`, each time with a made-up one among them, so that none is a training query.
pub fn probes(mut words: Vec<&str>, reference: &Classifier) -> Result<Vec<Probe>, TrainError> {
    let mut rng = ChaCha8Rng::seed_from_u64(reference.manifest().training.seed);
    words.retain(|word| word.len() <= 64);
    let queries = PROBE_LENGTHS.map(|length| {
        let made_up: String = (0..7).map(|_| rng.random_range('a'..='z')).collect();
        let mut query: Vec<&str> = words.choose_multiple(&mut rng, length).copied().collect();
        query.insert(query.len() / 2, &made_up);
        query.join(" ")
    });
    Ok(reference.probe(&queries.each_ref().map(String::as_str), Limits::DEFAULT)?)
}

/// The cheapest arithmetic that keeps the answers of f32. `model` has no probes yet.
pub fn cheapest(model: &Model, probes: &[Probe], rows: Rows<'_>) -> Result<Precision, TrainError> {
    let sample = [rows.validation, rows.training]
        .into_iter()
        .flat_map(|data| data.iter().step_by((data.len() / TRIAL_QUERIES).max(1)));
    let sample = sample.map(|row| row.text).take(TRIAL_QUERIES);
    let queries: Vec<&str> =
        probes.iter().map(|probe| probe.query.as_str()).chain(sample).collect();
    let answers = |precision| {
        let engine =
            Engine::new(model, EngineOptions { precision, ..EngineOptions::for_model(model) });
        Ok::<_, TrainError>(
            Classifier::with_executor(model, Box::new(engine))?.probe(&queries, Limits::NONE)?,
        )
    };

    let exact = answers(Precision::F32)?;
    for precision in [Precision::Int8, Precision::Int16] {
        let difference = largest_difference(&exact, &answers(precision)?);
        if difference <= MARGIN * precision.tolerance() {
            return Ok(precision);
        }
    }
    Ok(Precision::F32)
}
