mod inputs;
mod log;
mod outputs;
mod sheet;
mod summary;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use intent_mining::{Corpus, Mined, Mix, Settings};

use self::inputs::InputArgs;
use self::log::Log;
use self::outputs::OutputArgs;
use crate::log_args::LogArgs;
use crate::say::say;
use crate::share::parse_share;

const EXAMPLE: &str = "Example:
  intent taxonomy questions.txt --lexicon terms.tsv --out taxonomy.csv --report taxonomy.html
  # Rename, merge and delete intents in taxonomy.csv, then:
  intent taxonomy questions.txt --lexicon terms.tsv --edited taxonomy.csv --export labelled.csv
  intent train labelled.csv --taxonomy taxonomy.csv --out my.safetensors";

/// Mine intents, such as <disease, treatment>, from Chinese or English questions
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// One question a line, or a table. If it has labels, the clusters are scored against them
    queries: PathBuf,
    /// Print every cluster and intent as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    outputs: OutputArgs,
    #[command(flatten)]
    clustering: ClusteringArgs,
    #[command(flatten)]
    reading: LogArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Clustering")]
struct ClusteringArgs {
    /// DBSCAN's radius, a cosine distance from 0 to 1 [default: suggested from the sentences]
    #[arg(long, value_name = "R", value_parser = parse_share)]
    radius: Option<f32>,
    /// The sentences within the radius that make a cluster [default: 1 in 750, and at least 3]
    #[arg(long, value_name = "N")]
    min_size: Option<NonZeroUsize>,
    /// The shares of nouns, verbs, adjectives and question words [default: 0.35,0.3,0.1,0.25]
    #[arg(long, value_name = "N,V,A,Q")]
    mix: Option<Mix>,
    /// The same seed and files give the same clusters
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { inputs, outputs, clustering, .. } = &args;
    let outputs = outputs.prepare(inputs.paths().chain([&args.queries]))?;
    let analyser = inputs.analyser()?;
    let log = Log::read(&args.queries, &args.reading)?;
    let corpus = Corpus::new(&analyser, log.queries());
    let settings = Settings {
        general: inputs.general(&analyser, &corpus)?,
        vectors: inputs.vectors(&corpus)?,
        mix: clustering.mix.unwrap_or_default(),
        radius: clustering.radius,
        min_size: clustering.min_size.map(NonZeroUsize::get),
        seed: clustering.seed,
    };
    let mined = Mined::new(&corpus, &settings)?;
    if !corpus.has_entities() {
        say!("warning: no query has a term of the lexicon, so no concept is declared");
    }

    outputs.write(&mined, &args.queries)?;
    let mut stdout = io::stdout().lock();
    if args.json {
        writeln!(stdout, "{}", serde_json::to_string_pretty(&mined)?)?;
    } else {
        summary::print(&mut stdout, &mined)?;
    }
    Ok(ExitCode::SUCCESS)
}
