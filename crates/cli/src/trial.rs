//! Trains a model and scores it on held-out rows, for the commands that tabulate several.

use std::time::Instant;

use anyhow::Result;
use intent_classifier::{Classifier, Options};
use intent_data::LabelledQueries;
use intent_evaluation::{Evaluation, evaluate};
use intent_model::{ExecutorError, Model};
use intent_trainer::Architecture;
use serde::Serialize;

use crate::training_args::Training;

/// Enough queries for a steady time, and few enough to cost nothing beside training.
const TIMED_QUERIES: usize = 2000;
const TIMED_ROUNDS: usize = 3;

#[derive(Serialize)]
pub struct Trial {
    pub architecture: String,
    pub kept_epoch: usize,
    pub model_bytes: usize,
    pub training_seconds: f64,
    /// From text to the top three, on one core.
    pub microseconds_a_query: f64,
    #[serde(flatten)]
    pub evaluation: Evaluation,
}

impl Trial {
    pub fn run(
        training: &Training,
        architecture: &Architecture,
        rows: &LabelledQueries,
        held_out: &LabelledQueries,
    ) -> Result<(Self, Model)> {
        let started = Instant::now();
        let model = training.run(architecture, rows)?;
        let training_seconds = started.elapsed().as_secs_f64();
        let classifier = Classifier::new(&model)?;
        let trial = Self {
            architecture: architecture.name.clone(),
            kept_epoch: model.manifest().training.kept_epoch,
            model_bytes: model.to_bytes()?.len(),
            training_seconds,
            evaluation: evaluate(&classifier, held_out)?,
            microseconds_a_query: microseconds_a_query(&classifier, held_out)?,
        };
        Ok((trial, model))
    }
}

/// The fastest of a few rounds.
fn microseconds_a_query(
    classifier: &Classifier,
    data: &LabelledQueries,
) -> Result<f64, ExecutorError> {
    let queries: Vec<&str> = data
        .iter()
        .step_by(data.len().div_ceil(TIMED_QUERIES).max(1))
        .map(|row| row.text)
        .collect();
    let mut fastest = f64::INFINITY;
    for _ in 0..TIMED_ROUNDS {
        let started = Instant::now();
        classifier.classify_each(queries.iter().copied(), &Options::DEFAULT, |reply| {
            std::hint::black_box(&reply);
            Ok::<_, ExecutorError>(())
        })?;
        fastest = fastest.min(started.elapsed().as_secs_f64());
    }
    Ok(fastest * 1e6 / queries.len() as f64)
}
