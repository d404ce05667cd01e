//! Makes up labelled queries in the shape of a web search engine's log.
#![forbid(unsafe_code)]

mod queries;
mod spelling;

use std::io::{self, BufWriter, Write};

use clap::Parser;

use crate::queries::{DOMAINS, FULL_ROWS, Queries};
use crate::spelling::spell;

/// Prints labelled queries as TSV. Every seed has the same language, so another makes a test set.
#[derive(Parser)]
struct Arguments {
    /// The default gives a model about 494,000 words. Fewer rows are the first of those.
    #[arg(long, default_value_t = FULL_ROWS)]
    rows: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> anyhow::Result<()> {
    let Arguments { rows, seed } = Arguments::parse();
    let mut output = BufWriter::with_capacity(1 << 20, io::stdout().lock());
    let (mut queries, mut words, mut text) = (Queries::new(seed)?, Vec::new(), String::new());
    writeln!(output, "text\tlabel")?;
    for _ in 0..rows {
        let (label, _) = DOMAINS[queries.draw(&mut words)];
        text.clear();
        for &word in &words {
            spell(word, &mut text);
            text.push(' ');
        }
        writeln!(output, "{}\t{label}", text.trim_end())?;
    }
    Ok(output.flush()?)
}
