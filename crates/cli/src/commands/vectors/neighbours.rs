use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use intent_text::normalise;
use intent_word2vec::{Neighbour, neighbours};
use serde::Serialize;

use super::source::{lacking, read_words};
use crate::table::Table;

/// List the words whose vectors are nearest to a word's, by cosine
#[derive(clap::Args)]
#[command(after_help = "Example:\n  intent vectors neighbours words.vec weather paris --top 5")]
pub struct Args {
    /// GloVe, word2vec or fastText vectors, or a model
    vectors: PathBuf,
    /// The words to look up, in any case
    #[arg(required = true)]
    words: Vec<String>,
    /// How many neighbours to list
    #[arg(long, short = 'k', value_name = "N", default_value = "10")]
    top: NonZeroUsize,
    /// Print a line of JSON for each word
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    word: &'a str,
    neighbours: &'a [Neighbour<'a>],
}

pub fn run(args: Args) -> Result<()> {
    let vectors = read_words(&args.vectors, |_| true)?;
    let (mut out, mut missing, mut gap) = (io::stdout().lock(), Vec::new(), "");
    for word in args.words.iter().map(|word| normalise(word)) {
        let Some(nearest) = neighbours(&vectors, &word, args.top.get()) else {
            missing.push(word);
            continue;
        };
        if args.json {
            let listing = Listing { word: &word, neighbours: &nearest };
            writeln!(out, "{}", serde_json::to_string(&listing)?)?;
        } else {
            let mut table = Table::of_figures(&[&format!("Near {word}"), "Cosine"]);
            for Neighbour { word, cosine } in nearest {
                table.row([word, &format!("{cosine:.3}")]);
            }
            write!(out, "{gap}{table}")?;
            gap = "\n";
        }
    }
    ensure!(missing.is_empty(), lacking(&args.vectors, &missing));
    Ok(())
}
