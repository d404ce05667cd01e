use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use intent_data::stratified_folds;
use intent_evaluation::Evaluation;
use intent_trainer::DEFAULT_PRESET;
use serde_json::{Map, Value, json};

use crate::say::say;
use crate::share::percent;
use crate::table::Table;
use crate::training_args::TrainingArgs;
use crate::trial::Trial;

/// Score an architecture by stratified k-fold cross-validation
#[derive(clap::Args)]
#[command(after_help = "Example:\n  intent cross-validate queries.csv --folds 10 --arch cnn-234")]
pub struct Args {
    /// The number of folds
    #[arg(long, value_name = "K", default_value_t = 10)]
    folds: usize,
    /// A preset, or a TOML file that describes a network
    #[arg(long, value_name = "NAME|FILE", default_value = DEFAULT_PRESET)]
    arch: String,
    /// Print the means, the deviations and every fold's figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    training: TrainingArgs,
}

/// One figure, over the folds.
struct Figure {
    key: &'static str,
    heading: &'static str,
    values: Vec<f64>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        !args.training.has_validation(),
        "each fold holds out its own validation rows, so that none is also scored; drop --valid"
    );
    let architecture = args.training.architecture(&args.arch)?;
    args.training.note_repeated_teaching(args.folds, "folds");
    let training = args.training.load()?;
    let mut trials = Vec::new();
    for (fold, split) in
        (1..).zip(stratified_folds(&training.data, args.folds, training.recipe.seed)?)
    {
        say!("Fold {fold} of {}.", args.folds);
        let (rows, held_out) =
            (training.data.select(&split.train), training.data.select(&split.held_out));
        trials.push(Trial::run(&training, &architecture, &rows, &held_out)?.0);
    }

    let figures = figures(&trials);
    let text = if args.json {
        format!("{:#}\n", to_json(&figures, &trials))
    } else {
        tabulate(&figures, trials.len()).to_string()
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn figures(trials: &[Trial]) -> Vec<Figure> {
    let figure = |key, heading, value: fn(&Evaluation) -> Option<f64>| {
        let values = trials.iter().map(|trial| value(&trial.evaluation)).collect::<Option<_>>()?;
        Some(Figure { key, heading, values })
    };
    let figures = [
        figure("accuracy", "accuracy", |fold| Some(fold.accuracy)),
        figure("macro_f1", "macro-F1", |fold| Some(fold.macro_f1)),
        figure("micro_f1", "micro-F1", |fold| Some(fold.micro_f1)),
        figure("parent_accuracy", "parent accuracy", |fold| Some(fold.parents.as_ref()?.accuracy)),
    ];
    figures.into_iter().flatten().collect()
}

impl Figure {
    fn mean(&self) -> f64 {
        self.values.iter().sum::<f64>() / self.values.len() as f64
    }

    /// The sample standard deviation.
    fn deviation(&self) -> f64 {
        let squares: f64 = self.values.iter().map(|value| (value - self.mean()).powi(2)).sum();
        (squares / (self.values.len() - 1) as f64).sqrt()
    }
}

fn to_json(figures: &[Figure], trials: &[Trial]) -> Value {
    let by_key = |summary: fn(&Figure) -> f64| {
        Map::from_iter(figures.iter().map(|figure| (figure.key.into(), summary(figure).into())))
    };
    let mut summary = by_key(Figure::mean);
    summary.insert("standard_deviation".into(), by_key(Figure::deviation).into());
    summary.insert("folds".into(), json!(trials));
    summary.into()
}

fn tabulate(figures: &[Figure], folds: usize) -> Table {
    let headings: Vec<&str> =
        ["fold"].into_iter().chain(figures.iter().map(|figure| figure.heading)).collect();
    let mut table = Table::of_figures(&headings);
    let mut row = |name: String, value: &dyn Fn(&Figure) -> f64| {
        table.row([name].into_iter().chain(figures.iter().map(|figure| percent(value(figure)))));
    };
    for fold in 0..folds {
        row((fold + 1).to_string(), &|figure| figure.values[fold]);
    }
    row("mean".into(), &Figure::mean);
    row("deviation".into(), &Figure::deviation);
    table
}
