use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use intent_data::validation_split;

use crate::say::say;
use crate::share::percent;
use crate::table::Table;
use crate::training_args::TrainingArgs;
use crate::trial::Trial;

/// The share of the rows held out for scoring, without `--test`.
const TEST_SHARE: f64 = 0.2;

/// Train several architectures on the same data, and tabulate them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  intent sweep queries.csv --arch cnn-123,bilstm,ngram-lr")]
pub struct Args {
    /// Presets or TOML files, separated by commas
    #[arg(long, value_name = "NAME|FILE", required = true, value_delimiter = ',')]
    arch: Vec<String>,
    /// The data to score on [default: a fifth of DATA, held out]
    #[arg(long, value_name = "DATA")]
    test: Vec<PathBuf>,
    /// Save each model in this folder, under its architecture's name
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Print every figure as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    training: TrainingArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let architectures: Vec<_> =
        args.arch.iter().map(|name| args.training.architecture(name)).collect::<Result<_>>()?;
    let names = BTreeSet::from_iter(architectures.iter().map(|architecture| &architecture.name));
    ensure!(
        names.len() == architectures.len(),
        "two of the architectures have the same name; rename one"
    );
    if let Some(folder) = &args.keep {
        fs::create_dir_all(folder).with_context(|| {
            format!("cannot create {} (choose another folder with --keep)", folder.display())
        })?;
    }
    args.training.note_repeated_teaching(architectures.len(), "architectures");
    let training = args.training.load()?;
    let (rows, test) = if args.test.is_empty() {
        let split = validation_split(&training.data, TEST_SHARE, training.recipe.seed);
        ensure!(!split.held_out.is_empty(), "there are too few rows to hold any out; give --test");
        say!("Holding out {} rows for scoring.", split.held_out.len());
        (training.data.select(&split.train), training.data.select(&split.held_out))
    } else {
        (training.data.clone(), args.training.read_held_out(&args.test, &training)?)
    };

    // One failure does not cost the others' results.
    let (mut trials, mut status) = (Vec::new(), ExitCode::SUCCESS);
    for architecture in &architectures {
        say!("Training {}.", architecture.name);
        let outcome =
            Trial::run(&training, architecture, &rows, &test).and_then(|(trial, model)| {
                trials.push(trial);
                let path = args
                    .keep
                    .as_ref()
                    .map(|folder| folder.join(format!("{}.safetensors", architecture.name)));
                Ok(path.map_or(Ok(()), |path| model.write(&path))?)
            });
        if let Err(error) = outcome {
            say!("error: {}: {error:#}", architecture.name);
            status = ExitCode::FAILURE;
        }
    }
    let text = if args.json {
        serde_json::to_string_pretty(&trials)? + "\n"
    } else {
        tabulate(&trials).to_string()
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(status)
}

fn tabulate(trials: &[Trial]) -> Table {
    let mut table = Table::of_figures(&[
        "architecture",
        "accuracy",
        "macro-F1",
        "micro-F1",
        "epochs",
        "size (MB)",
        "training (s)",
        "µs a query",
    ]);
    for trial in trials {
        table.row([
            trial.architecture.clone(),
            percent(trial.evaluation.accuracy),
            percent(trial.evaluation.macro_f1),
            percent(trial.evaluation.micro_f1),
            trial.kept_epoch.to_string(),
            format!("{:.1}", trial.model_bytes as f64 / 1e6),
            format!("{:.0}", trial.training_seconds),
            format!("{:.1}", trial.microseconds_a_query),
        ]);
    }
    table
}
