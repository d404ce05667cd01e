use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use intent_evaluation::display::{Excerpt, printable};
use intent_evaluation::{Change, Comparison, Flip, compare};

use super::eval::warn_of_unseen_labels;
use crate::condition_args::ConditionArgs;
use crate::data_args::DataArgs;
use crate::max_loss::{MaxLoss, TOO_MUCH_LOST};
use crate::model_file::load_classifier;
use crate::say::say;
use crate::share::percent;
use crate::table::Table;

const SHOWN_FLIPS: usize = 10;
const SHOWN_CHARACTERS: usize = 96;

/// Show what changes between two models on the same labelled queries
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  intent compare live.safetensors new.safetensors test.csv --max-loss 0.5%"
)]
pub struct Args {
    /// The model in use
    old: PathBuf,
    /// The model that would replace it
    new: PathBuf,
    /// Labelled queries that neither was trained on; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Print every figure, from 0 to 1, and every flipped query as JSON
    #[arg(long)]
    json: bool,
    /// Exit with status 3 if accuracy or macro F1 falls by more percentage points than this:
    /// 0.5% lets 92.0% fall to 91.5%
    #[arg(long, value_name = "POINTS%")]
    max_loss: Option<MaxLoss>,
    #[command(flatten)]
    scoring: ConditionArgs,
    #[command(flatten)]
    reading: DataArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (old, new) = (load_classifier(&args.old)?, load_classifier(&args.new)?);
    let data = args.reading.read(&args.data)?;
    let comparison = compare(&old, &new, &data, &args.scoring.conditions())?;
    warn_of_unseen_labels("the old model", &comparison.old);
    warn_of_unseen_labels("the new model", &comparison.new);

    let text = match args.json {
        true => serde_json::to_string_pretty(&comparison)? + "\n",
        false => tabulate(&comparison),
    };
    // The verdict comes before a failure to print, or a pipe closed by `head` would hide it.
    let printed = io::stdout().write_all(text.as_bytes());
    if let Some(complaint) = args.max_loss.and_then(|limit| limit.complaint(&comparison.changes)) {
        say!("error: {complaint}");
        return Ok(ExitCode::from(TOO_MUCH_LOST));
    }
    printed?;
    Ok(ExitCode::SUCCESS)
}

pub fn tabulate(comparison: &Comparison<'_>) -> String {
    let flips = &comparison.flips;
    let parts = [
        list_flips("Fixed", &flips.fixed),
        list_flips("Broken", &flips.broken),
        list_flips("Changed but still wrong", &flips.still_wrong),
        changes_table(&comparison.changes).to_string(),
    ];
    parts.join("\n")
}

fn changes_table(changes: &[Change]) -> Table {
    let mut table = Table::of_figures(&["", "Old", "New", "Points"]);
    for Change { figure, old, new, difference } in changes {
        let points = format!("{:+.2}", 100.0 * difference);
        table.row([figure.to_string(), percent(*old), percent(*new), points]);
    }
    table
}

fn list_flips(heading: &str, flips: &[Flip<'_>]) -> String {
    let heading = match flips.len() {
        count @ ..=SHOWN_FLIPS => format!("{heading}: {count}\n"),
        count => format!(
            "{heading}: {count} (the first {SHOWN_FLIPS}; `intent compare --json` has all)\n"
        ),
    };
    heading + &String::from_iter(flips.iter().take(SHOWN_FLIPS).map(describe))
}

fn describe(flip: &Flip<'_>) -> String {
    let query = flip.query.excerpt_of(SHOWN_CHARACTERS);
    let [expected, old, new] = [&flip.expected, &flip.old, &flip.new].map(|labels| {
        if labels.is_empty() { "(none)".into() } else { printable(&labels.join("|")) }
    });
    format!("  {query}\n      {old} -> {new}, expected {expected}\n")
}
