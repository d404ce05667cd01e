mod neighbours;
mod plot;
mod source;
mod train;

use std::process::ExitCode;

use anyhow::Result;

/// Train word vectors on raw text, list a word's neighbours, or plot words
#[derive(clap::Args)]
#[command(after_help = "Example:
  intent vectors train queries.txt --out words.vec
  intent vectors neighbours words.vec weather
  intent train labelled.csv --vectors words.vec --out my.safetensors")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Train(train::Args),
    #[command(alias = "neighbors")]
    Neighbours(neighbours::Args),
    Plot(plot::Args),
}

pub fn run(args: Args) -> Result<ExitCode> {
    match args.action {
        Action::Train(args) => train::run(args),
        Action::Neighbours(args) => neighbours::run(args),
        Action::Plot(args) => plot::run(args),
    }?;
    Ok(ExitCode::SUCCESS)
}
