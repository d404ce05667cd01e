//! Expands query patterns and entity lists into `train.tsv` and `valid.tsv`.
//! `models/search/README.md` describes the source format.

#![forbid(unsafe_code)]

mod dataset;
mod expander;
mod holdout;
mod source;
mod template;
mod typing;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::dataset::{Dataset, Row};
use crate::source::Source;

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [source_dir, out_dir] = arguments.as_slice() else {
        bail!("usage: intent-starter SOURCE_DIR OUT_DIR");
    };
    let source = Source::read(source_dir)?;
    let dataset = Dataset::generate(&source);

    fs::create_dir_all(out_dir).with_context(|| format!("cannot create {}", out_dir.display()))?;
    write_tsv(&out_dir.join("train.tsv"), &dataset.train)?;
    write_tsv(&out_dir.join("valid.tsv"), &dataset.valid)?;
    for origin in dataset.scarce_entities {
        eprintln!("warning: {origin}: in fewer than two training rows");
    }
    Ok(())
}

fn write_tsv(path: &Path, rows: &[Row]) -> Result<()> {
    let mut table = String::from("text\tlabel\n");
    for row in rows {
        writeln!(table, "{}\t{}", row.text, row.label)?;
    }
    fs::write(path, table).with_context(|| format!("cannot write {}", path.display()))?;
    println!("{}: {} rows", path.display(), rows.len());
    Ok(())
}
