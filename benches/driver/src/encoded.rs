//! Queries as rows of the model's tables, with the answers that a peer must reproduce.

use anyhow::Result;
use intent_engine::{Engine, EngineOptions};
use intent_model::{Executor, Features, Model, Precision, Word};
use serde::Serialize;

#[derive(Serialize)]
pub struct Query<'a> {
    tokens: Vec<Token<'a>>,
    /// In f32, so that another runtime can be held to them closely.
    exact_logits: Vec<f32>,
    /// At the precision that is served and timed.
    served_logits: Vec<f32>,
}

/// Its vector is `weight` times the sum of `rows` of the word table, followed by `tags`.
#[derive(Serialize)]
struct Token<'a> {
    rows: &'a [u32],
    weight: f32,
    tags: Vec<u8>,
}

pub fn of<'a>(model: &Model, queries: &'a [Features]) -> Result<Vec<Query<'a>>> {
    let served = EngineOptions::for_model(model);
    let exact = logits(model, EngineOptions { precision: Precision::F32, ..served }, queries)?;
    let answers = exact.into_iter().zip(logits(model, served, queries)?);

    let encoded = queries.iter().zip(answers).map(|(query, (exact_logits, served_logits))| {
        let tokens = query.words().map(|word| token(model, word)).collect();
        Query { tokens, exact_logits, served_logits }
    });
    Ok(encoded.collect())
}

fn token<'a>(model: &Model, word: Word<'a>) -> Token<'a> {
    let mut tags = vec![0; model.encoder().dimensions().tags];
    for tag in word.tags.iter() {
        tags[tag.index()] = 1;
    }
    Token { rows: word.rows, weight: word.weight, tags }
}

fn logits(model: &Model, options: EngineOptions, queries: &[Features]) -> Result<Vec<Vec<f32>>> {
    let mut logits = Vec::new();
    Engine::new(model, options).run(queries, &mut |output| logits.push(output.logits.to_vec()))?;
    Ok(logits)
}
