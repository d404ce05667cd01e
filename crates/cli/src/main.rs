//! The `intent` command: arguments, progress and reports over the library crates.
#![forbid(unsafe_code)]

mod clustering;
mod commands;
mod condition_args;
mod data_args;
#[cfg(test)]
mod examples;
mod log_args;
mod max_loss;
mod model_file;
mod output_path;
mod progress;
mod say;
mod share;
mod status_table;
mod table;
mod training_args;
mod trial;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::{
    cluster, compare, cross_validate, discover, eval, inspect, predict, publish, rollout, sweep,
    tagger, taxonomy, train, vectors,
};
use crate::say::say;

/// Also replaces `malloc` for libtorch. With glibc's, which returns each large tensor to the
/// kernel, page faults took a fifth of the time to train an LSTM.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Trains, evaluates and inspects the models that intentd serves
#[derive(Parser)]
#[command(name = "intent", version)]
#[command(after_help = "Example:\n  intent train queries.csv --out my.safetensors")]
enum Command {
    Train(train::Args),
    Eval(eval::Args),
    Predict(predict::Args),
    Inspect(inspect::Args),
    Compare(compare::Args),
    Publish(publish::Args),
    Rollout(rollout::Args),
    Cluster(cluster::Args),
    Discover(discover::Args),
    CrossValidate(cross_validate::Args),
    Sweep(sweep::Args),
    Tagger(tagger::Args),
    Vectors(vectors::Args),
    Taxonomy(taxonomy::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Train(args) => train::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Predict(args) => predict::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Publish(args) => publish::run(args),
        Command::Rollout(args) => rollout::run(args),
        Command::Cluster(args) => cluster::run(args),
        Command::Discover(args) => discover::run(args),
        Command::CrossValidate(args) => cross_validate::run(args),
        Command::Sweep(args) => sweep::run(args),
        Command::Tagger(args) => tagger::run(args),
        Command::Vectors(args) => vectors::run(args),
        Command::Taxonomy(args) => taxonomy::run(args),
    };
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` has had all that it wants.
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        say!("error: {error:#}");
        ExitCode::FAILURE
    })
}
