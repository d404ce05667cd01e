use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::Result;
use intent_evaluation::{Change, Comparison, Figure, Flip, compare};

use super::eval::warn_of_unseen_labels;
use crate::data_args::DataArgs;
use crate::model_file::load_classifier;
use crate::say::say;
use crate::share::percent;
use crate::table::{Table, printable};

/// Apart from 1 and 2, so that a script can tell a worse model from a failure to compare.
pub const TOO_MUCH_LOST: u8 = 3;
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
    reading: DataArgs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaxLoss {
    points: f64,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (old, new) = (load_classifier(&args.old)?, load_classifier(&args.new)?);
    let data = args.reading.read(&args.data)?;
    let comparison = compare(&old, &new, &data)?;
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

impl MaxLoss {
    pub fn complaint(self, changes: &[Change]) -> Option<String> {
        // A loss of exactly the limit passes, however its subtraction was rounded.
        const ROUNDING: f64 = 1e-9;
        let (figure, lost) = (changes.iter())
            .filter(|change| matches!(change.figure, Figure::Accuracy | Figure::MacroF1))
            .map(|change| (change.figure, -100.0 * change.difference))
            .find(|&(_, lost)| lost > self.points + ROUNDING)?;
        Some(format!("{figure} fell by {lost:.3} points, and --max-loss allows {}", self.points))
    }
}

impl FromStr for MaxLoss {
    type Err = &'static str;

    /// Needs the unit: a bare 0.5 could mean half a point or fifty, and a gate set a hundred times
    /// too wide would never say so.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let points = match text.strip_suffix('%') {
            Some(number) => number.parse().ok().filter(|points| (0.0..=100.0).contains(points)),
            None => text.parse().ok().filter(|&points| points == 0.0),
        };
        let problem = "expected percentage points with their sign, such as 0.5% for half a point";
        points.map(|points| Self { points }).ok_or(problem)
    }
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
    let query = printable(&shortened(flip.query));
    let [expected, old, new] = [&flip.expected, &flip.old, &flip.new].map(|labels| {
        if labels.is_empty() { "(none)".into() } else { printable(&labels.join("|")) }
    });
    format!("  {query}\n      {old} -> {new}, expected {expected}\n")
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(limit: &str, figure: Figure, old: f64, new: f64) -> bool {
        let change = Change { figure, old, new, difference: new - old };
        limit.parse::<MaxLoss>().unwrap().complaint(&[change]).is_none()
    }

    #[test]
    fn only_zero_needs_no_unit() {
        assert_eq!("0.5%".parse(), Ok(MaxLoss { points: 0.5 }));
        assert_eq!("0".parse(), Ok(MaxLoss { points: 0.0 }));
        for refused in ["0.5", "1", "-1%", "101%", "NaN%", "%"] {
            assert!(refused.parse::<MaxLoss>().is_err(), "{refused}");
        }
    }

    #[test]
    fn a_loss_of_exactly_the_limit_passes() {
        assert!(passes("0.5%", Figure::Accuracy, 0.92, 0.915));
        assert!(!passes("0.5%", Figure::Accuracy, 0.92, 0.9149));
    }

    #[test]
    fn only_accuracy_and_macro_f1_are_held_to_the_limit() {
        assert!(!passes("0", Figure::MacroF1, 0.9, 0.8));
        assert!(passes("0", Figure::Coverage, 0.9, 0.8));
    }
}
