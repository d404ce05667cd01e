use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use intent_discovery::Map;
use intent_text::normalise;
use intent_word2vec::Plot;

use super::source::{lacking, read_words};
use crate::output_path::{check_report_path, save};
use crate::say::say;
use crate::table::Table;

/// Draw chosen words on a plane, before and after a model's training has moved them
#[derive(clap::Args)]
#[command(after_help = "Example:
  intent vectors plot glove.txt my.safetensors --words mets,cubs --words kg,lb --out words.html")]
pub struct Args {
    /// GloVe, word2vec or fastText vectors, or a model
    before: PathBuf,
    /// Another to compare with, such as the model that `intent train --vectors` made of the first
    after: Option<PathBuf>,
    /// Words that share a colour, between commas or spaces. Repeat it for each group
    #[arg(long, value_name = "WORDS", required = true)]
    words: Vec<String>,
    /// The HTML page to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let paths = Vec::from_iter([&args.before].into_iter().chain(&args.after));
    check_report_path(&args.out, paths.iter().copied())?;
    let mut chosen = HashSet::new();
    let mut groups = Vec::from_iter(args.words.iter().map(|list| {
        let list = normalise(list);
        let words = list.split([',', '、']).flat_map(str::split_whitespace).map(String::from);
        Vec::from_iter(words.filter(|word| chosen.insert(word.clone())))
    }));
    let most = Map::MOST_DOTS;
    ensure!(chosen.len() <= most, "a plot has room for {most} words; choose fewer");

    let mut spaces = Vec::new();
    for path in &paths {
        let vectors = read_words(path, |word| chosen.contains(word))?;
        let mut missing = Vec::new();
        for words in &mut groups {
            missing.extend(words.extract_if(.., |word| vectors.get(word).is_none()));
        }
        if !missing.is_empty() {
            say!("warning: {}", lacking(path, &missing));
        }
        spaces.push(vectors);
    }
    groups.retain(|words| !words.is_empty());
    ensure!(groups.concat().len() >= 2, "a plot needs two words that have vectors; choose others");

    let stages = if args.after.is_some() { ["Before: ", "After: "] } else { [""; 2] };
    let mut plot = Plot::new(&groups);
    for ((stage, path), vectors) in stages.iter().zip(paths).zip(&spaces) {
        plot.add(format!("{stage}{}", path.file_name().unwrap_or_default().display()), vectors);
    }
    save(&args.out, plot.html())?;

    for panel in &plot.panels {
        let mut table = Table::of_figures(&[&panel.title, "Cosine within", "To others"]);
        for (words, likeness) in groups.iter().zip(&panel.likeness) {
            table.row([words.join(", ")].into_iter().chain(likeness.cells()));
        }
        writeln!(io::stdout(), "{table}")?;
    }
    say!("Wrote {}.", args.out.display());
    Ok(())
}
