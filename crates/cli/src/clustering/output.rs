//! Where clusters go: the terminal, JSON, a page, and a table to name them in.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use intent_data::{NAME_ALL_COLUMN, ReadOptions, read_labelled};
use intent_discovery::{Clustering, ExportForm};

use super::summary::summary;
use crate::output_path::{check_output_path, check_report_path, save};
use crate::say::say;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Print every cluster, with all of its queries, as JSON
    #[arg(long)]
    json: bool,
    /// Also write a page with a map of the queries
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also write a table with an empty label column, which `intent train` reads once it is filled in
    #[arg(long, value_name = "FILE.xlsx|.jsonl")]
    export: Option<PathBuf>,
    /// Export at most this many queries of a cluster, the most typical
    #[arg(long, value_name = "N", default_value = "500", requires = "export")]
    export_rows: NonZeroUsize,
}

impl OutputArgs {
    /// Call it before the long work.
    pub fn check(&self, inputs: &[&PathBuf]) -> Result<()> {
        if let Some(path) = &self.report {
            ensure!(self.export != self.report, "give --report and --export different names");
            check_report_path(path, inputs.iter().copied())?;
        }
        if let Some(path) = &self.export {
            check_output_path(path, inputs.iter().copied())?;
            export_form(path)?;
        }
        Ok(())
    }

    /// `title` and `about` head the page.
    pub fn write(&self, found: &Clustering<'_>, title: &str, about: &str) -> Result<()> {
        if let Some(path) = &self.report {
            save(path, found.report(title, about))?;
            say!("Wrote {}.", path.display());
        }
        match &self.export {
            Some(path) if found.clusters.is_empty() => {
                say!("warning: there are no clusters, so {} is not written", path.display());
            }
            Some(path) => {
                save(path, found.export(export_form(path)?, self.export_rows.get())?)?;
                say!(
                    "Wrote {}. Name a cluster under {NAME_ALL_COLUMN} on any one of its rows, or a \
                     single query under label. Training leaves out the other rows.",
                    path.display()
                );
            }
            None => {}
        }
        let mut output = BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer_pretty(&mut output, found).map_err(io::Error::from)?;
            writeln!(output)?;
        } else {
            output.write_all(summary(found).as_bytes())?;
        }
        Ok(output.flush()?)
    }
}

/// Only an export that nobody has filled in may be replaced.
fn export_form(path: &Path) -> Result<ExportForm> {
    let name = path.display();
    let form = ExportForm::of(path)
        .with_context(|| format!("cannot export to {name}; end its name in .xlsx or .jsonl"))?;
    let is_unfilled =
        || read_labelled(&[path.into()], &ReadOptions::default()).is_ok_and(|rows| rows.is_empty());
    ensure!(
        !path.is_file() || is_unfilled(),
        "{name} holds labels or other work, and exporting would destroy it; choose another name"
    );
    Ok(form)
}
