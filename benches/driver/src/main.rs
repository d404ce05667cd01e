//! Times a model in process, and prints what a peer needs in order to run the same network.
#![forbid(unsafe_code)]

mod encoded;
mod timing;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use intent_engine::{Engine, EngineOptions, InstructionSet};
use intent_model::{Features, Model};
use intent_text::Tokens;

/// The in-process side of `python -m benches`. Prints JSON.
#[derive(Parser)]
struct Arguments {
    model: PathBuf,
    /// A query a line.
    queries: PathBuf,
    /// Time the kernels for this one, such as AVX2, and not the fastest that the CPU has.
    #[arg(long, value_parser = instruction_set)]
    instruction_set: Option<InstructionSet>,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Print each query's table rows, and the engine's answer to it.
    Encode,
    /// Time the engine from features to logits, `batch` queries a call.
    TimeNetwork { milliseconds: u64, batch: NonZeroUsize },
    /// Time the classifier from text to its top three intents, one query a call.
    TimeText { milliseconds: u64 },
}

fn main() -> Result<()> {
    let Arguments { model, queries, instruction_set, task } = Arguments::parse();
    let model = Model::read(&model)?;
    let text = fs::read_to_string(&queries)
        .with_context(|| format!("cannot read {}", queries.display()))?;
    let queries: Vec<&str> = text.lines().collect();
    ensure!(!queries.is_empty(), "there are no queries");

    let fastest = EngineOptions::for_model(&model);
    let instruction_set = instruction_set.unwrap_or(fastest.instruction_set);
    let engine = || Engine::new(&model, EngineOptions { instruction_set, ..fastest });

    let json = match task {
        Task::Encode => serde_json::to_string(&encoded::of(&model, &features(&model, &queries)?)?),
        Task::TimeNetwork { milliseconds, batch } => {
            let duration = Duration::from_millis(milliseconds);
            let queries = features(&model, &queries)?;
            serde_json::to_string(&timing::network(&engine(), &queries, batch, duration)?)
        }
        Task::TimeText { milliseconds } => {
            let duration = Duration::from_millis(milliseconds);
            serde_json::to_string(&timing::text(&model, engine(), &queries, duration)?)
        }
    };
    println!("{}", json?);
    Ok(())
}

fn instruction_set(name: &str) -> Result<InstructionSet> {
    let found = InstructionSet::available().into_iter().find(|set| set.to_string() == name);
    found.with_context(|| format!("this CPU has no {name}"))
}

fn features(model: &Model, queries: &[&str]) -> Result<Vec<Features>> {
    let mut tokens = Tokens::default();
    let encode = |(query, line): (&&str, usize)| {
        model.encoder().pipeline().tokenize(query, &mut tokens);
        ensure!(!tokens.is_empty(), "the query on line {line} is blank");
        let mut features = Features::default();
        model.encoder().encode(&tokens, &mut features);
        Ok(features)
    };
    queries.iter().zip(1..).map(encode).collect()
}
