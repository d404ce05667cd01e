use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use intent_data::parse_time;
use intent_discovery::{DiscoverOptions, Embedder, LogBuilder, Period, QueryLog, discover};

use crate::clustering::{DEFAULT_SAMPLE, Encoder, EncoderError, OutputArgs};
use crate::log_args::LogArgs;
use crate::model_file::load_classifier;
use crate::say::say;
use crate::share::parse_share;

const DATE_FORMS: &str = "write dates as 2024-03-01 or 2024-03-01T12:00:00Z";

/// Find the intents in a log that a model does not know yet
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    intent discover my.safetensors captured/ --report new.html --export new.xlsx\n  \
    intent discover my.safetensors this-week.txt --earlier last-week.txt")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// A query a line, a table with a column of them, or a capture folder; - is standard input
    queries: PathBuf,
    /// The sentence encoder whose vectors are grouped: its name on huggingface.co, a folder,
    /// `auto` to choose one for the queries' language, or `none` for the model's own vectors
    #[arg(long, alias = "teacher", env = "INTENT_TEACHER", default_value = "auto")]
    #[arg(value_name = "NAME|DIR|auto|none")]
    encoder: String,
    /// A query answered with at least this probability is of a known intent
    #[arg(long, value_name = "P", default_value = "0.95", value_parser = parse_share)]
    sure: f32,
    /// The mean cosine at which groups join. A lower one gives fewer, broader clusters [default: 0.4,
    /// or up to 0.5 in a narrow domain]
    #[arg(long, value_name = "C", value_parser = parse_share)]
    similarity: Option<f32>,
    /// The fewest queries in a cluster, counting repeats
    #[arg(long, value_name = "N", default_value = "3")]
    min_size: NonZeroUsize,
    /// How many clusters to list, of at most 1000
    #[arg(long, value_name = "N", default_value = "100")]
    top: NonZeroUsize,
    /// Group at most this many distinct queries, and assign the rest. The time grows with its square
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLE)]
    sample: NonZeroUsize,
    #[command(flatten)]
    growth: GrowthArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    log: LogArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Ranking by growth")]
struct GrowthArgs {
    /// A log to compare with
    #[arg(long, value_name = "LOG", conflicts_with_all = ["since", "date_column", "ignore_dates"])]
    earlier: Option<PathBuf>,
    /// Compare the queries from this date on with those before it [default: the middle day, if
    /// the log has several]
    #[arg(long, value_name = "DATE", conflicts_with = "ignore_dates")]
    since: Option<String>,
    /// The column of dates, if it is not named date, timestamp or time
    #[arg(long, value_name = "NAME")]
    date_column: Option<String>,
    /// Rank by size and tightness, even if the log has dates
    #[arg(long)]
    ignore_dates: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let inputs = [&args.model, &args.queries].into_iter().chain(&args.growth.earlier);
    args.output.check(&Vec::from_iter(inputs))?;
    let classifier = load_classifier(&args.model)?;
    let mut log = LogBuilder::default();
    let date_column = args.growth.date_column.as_deref();
    args.log.read(&args.queries, date_column, |row| log.add(row, Period::Later))?;
    let ranking = match args.growth.divide(&args.log, &mut log)? {
        Some(since) => format!("Ranked by growth since {since}, then by size and tightness."),
        None => "Ranked by size and tightness.".into(),
    };
    let log = log.finish();

    let encoder = args.encoder(&log)?;
    let (embedder, source): (&dyn Embedder, _) = match &encoder {
        Some(encoder) => (encoder, encoder.name.as_str()),
        None => (&classifier, "the model"),
    };
    let about = format!(
        "The queries that {} is not sure of are grouped by the vectors of {source}. {ranking}",
        args.model.display()
    );
    say!("{about}");
    let options = DiscoverOptions {
        sure: args.sure,
        similarity: args.similarity,
        least_size: args.min_size.get(),
        top: args.top.get(),
        sample: args.sample.get(),
    };
    let found = discover(&log, &classifier, embedder, options)?;
    args.output.write(&found, &format!("New intents in {}", args.queries.display()), &about)?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn encoder(&self, log: &QueryLog) -> Result<Option<Encoder>> {
        if self.encoder == "none" {
            return Ok(None);
        }
        match Encoder::load(&self.encoder, log) {
            Err(error @ EncoderError::Download { .. }) if self.encoder == "auto" => {
                say!("warning: using the model's own vectors, which blur new topics: {error}");
                Ok(None)
            }
            loaded => Ok(Some(loaded?)),
        }
    }
}

impl GrowthArgs {
    /// Gives the log an earlier period if it can, and returns what the later one follows.
    fn divide(&self, reading: &LogArgs, log: &mut LogBuilder) -> Result<Option<String>> {
        if let Some(path) = &self.earlier {
            reading.read(path, None, |row| log.add(row, Period::Earlier))?;
            return Ok(Some(path.display().to_string()));
        }
        if self.ignore_dates {
            return Ok(None);
        }
        if let Some(date) = &log.bad_date {
            let problem = format!("cannot read the date {date:?}; {DATE_FORMS}");
            ensure!(self.since.is_none() && self.date_column.is_none(), problem);
            say!("warning: dates are ignored: {problem}");
            return Ok(None);
        }
        let Some(since) = &self.since else {
            let day = log.middle_day().filter(|&day| log.split_at(day));
            return Ok(day.map(|day| day.date_naive().to_string()));
        };
        let time =
            parse_time(since).with_context(|| format!("cannot read --since; {DATE_FORMS}"))?;
        ensure!(
            log.split_at(time),
            "the log needs dated queries both before and after {since}; choose another --since, \
             or name the dates with --date-column"
        );
        Ok(Some(since.clone()))
    }
}
