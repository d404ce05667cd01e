use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use intent_data::{Finding, LabelledQueries, audit, overlap};
use intent_evaluation::{Evaluation, Figure, LabelFigures, Report, Subject, TopK, evaluate_under};

use crate::condition_args::ConditionArgs;
use crate::data_args::DataArgs;
use crate::model_file::load_classifier;
use crate::output_path::{check_report_path, save};
use crate::say::say;
use crate::share::percent;
use crate::table::{Align, Table};

/// How many labels a table or a warning lists, so that the summary stays on one screen.
const SHOWN_LABELS: usize = 20;
const SET_ASIDE: &str = "Rows set aside have an out-of-scope label that the model has never seen.\n\
                         They stay out of accuracy, F1, ranking and calibration error.\n";

/// Score a model on labelled queries
#[derive(clap::Args)]
#[command(after_help = "Example:\n  intent eval my.safetensors test.csv --report report.html")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Labelled queries that the model was not trained on; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Print every figure as JSON, from 0 to 1
    #[arg(long)]
    json: bool,
    /// Also write a page with calibration, learning curves, confusions and the worst errors
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    scoring: ConditionArgs,
    /// Warn of rows that are also in this training data; repeat it for several files
    #[arg(long, value_name = "DATA")]
    train: Vec<PathBuf>,
    #[command(flatten)]
    reading: DataArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some(path) = &args.report {
        check_report_path(path, args.data.iter().chain(&args.train).chain([&args.model]))?;
    }
    let classifier = load_classifier(&args.model)?;
    let data = args.reading.read(&args.data)?;
    let overlap = args.overlap_with_training(&data)?;
    if let Some(finding) = &overlap {
        say!("warning: {finding}");
    }

    let conditions = args.scoring.conditions();
    let evaluation = match &args.report {
        Some(path) => {
            let subject = args.subject(&data, overlap);
            write_report(path, Report::new(&classifier, &data, &conditions, subject)?)?
        }
        None => evaluate_under(&classifier, &data, &conditions)?,
    };
    warn_of_unseen_labels("the model", &evaluation);
    let text = match args.json {
        true => serde_json::to_string_pretty(&evaluation)? + "\n",
        false => tabulate(&evaluation),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

pub fn warn_of_unseen_labels(model: &str, evaluation: &Evaluation) {
    let unseen = &evaluation.unseen_labels;
    let mut names: Vec<_> =
        unseen.iter().take(SHOWN_LABELS).map(|name| format!("{name:?}")).collect();
    if unseen.len() > SHOWN_LABELS {
        names.push(format!("and {} more", unseen.len() - SHOWN_LABELS));
    }
    if !names.is_empty() {
        let names = names.join(", ");
        say!("warning: labels that {model} has never seen count as errors: {names}");
    }
}

impl Args {
    fn overlap_with_training(&self, data: &LabelledQueries) -> Result<Option<Finding>> {
        if self.train.is_empty() {
            return Ok(None);
        }
        Ok(overlap(&self.reading.read(&self.train)?, data))
    }

    /// The page repeats the warnings, since it is passed on without the terminal's output.
    fn subject(&self, data: &LabelledQueries, overlap: Option<Finding>) -> Subject {
        let name = |path: &PathBuf| match path.to_string_lossy().as_ref() {
            "-" => "standard input".to_owned(),
            path => path.to_owned(),
        };
        Subject {
            model: name(&self.model),
            data: Vec::from_iter(self.data.iter().map(name)).join(", "),
            warnings: overlap.iter().chain(&audit(data)).map(Finding::to_string).collect(),
        }
    }
}

fn write_report(path: &Path, report: Report<'_>) -> Result<Evaluation> {
    save(path, report.to_string())?;
    say!("Wrote {}.", path.display());
    Ok(report.evaluation)
}

fn tabulate(evaluation: &Evaluation) -> String {
    let mut parts = Vec::new();
    if evaluation.rows > 0 {
        parts.push(labels_table("Label", &evaluation.labels));
        parts.extend(evaluation.parents.iter().map(|level| labels_table("Parent", &level.labels)));
        parts.push(top_k_table(&evaluation.ranking.top_k).to_string());
    }
    // Last, where it stays in view.
    parts.push(summary_table(evaluation).to_string());
    if evaluation.rows_set_aside > 0 {
        parts.push(SET_ASIDE.into());
    }
    parts.join("\n")
}

fn labels_table(heading: &str, labels: &[LabelFigures]) -> String {
    let mut table = Table::of_figures(&[heading, "Precision", "Recall", "F1", "Support"]);
    for label in LabelFigures::weakest_first(labels).into_iter().take(SHOWN_LABELS) {
        let [precision, recall, f1] = [label.precision, label.recall, label.f1].map(percent);
        table.row([&label.label, &precision, &recall, &f1, &label.support.to_string()]);
    }
    match labels.len().saturating_sub(SHOWN_LABELS) {
        0 => table.to_string(),
        more => {
            format!("{table}and {more} more with F1 as high or higher: see --json or --report\n")
        }
    }
}

fn top_k_table(top_k: &[TopK]) -> Table {
    let mut table = Table::of_figures(&["Top k", "Precision", "Recall"]);
    for top in top_k {
        table.row([top.k.to_string(), percent(top.precision), percent(top.recall)]);
    }
    table
}

fn summary_table(evaluation: &Evaluation) -> Table {
    let mut table = Table::new([Align::Left, Align::Right]);
    table.row(["Rows", &evaluation.rows.to_string()]);
    if evaluation.rows_set_aside > 0 {
        table.row(["Rows set aside", &evaluation.rows_set_aside.to_string()]);
    }
    for (figure, value) in evaluation.figures() {
        if !matches!(figure, Figure::TopPrecision(_) | Figure::TopRecall(_)) {
            table.row([figure.to_string(), percent(value)]);
        }
    }
    if let Some(threshold) = evaluation.abstention.in_force.threshold {
        table.row(["Threshold", &format!("{threshold:.4}")]);
    }
    if let Some(fixed) = evaluation.abstention.at_5_percent_refused {
        table.row(["Threshold at 5% refused", &format!("{:.4}", fixed.threshold)]);
    }
    table
}
