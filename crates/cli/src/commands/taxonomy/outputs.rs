//! The files that the command writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use intent_data::read_renamings;
use intent_mining::{ConceptGraph, Mined, report};

use super::sheet::{self, Sheet};
use crate::data_args::with_warnings;
use crate::output_path::{check_output_path, check_report_path, save};
use crate::say::say;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write a new taxonomy, .csv or .tsv, to edit and give to `intent train --taxonomy`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the queries that have an intent to a new .csv or .tsv file, for `intent train`
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Export with the names in this edited taxonomy, and without the intents deleted from it
    #[arg(long, value_name = "FILE", requires = "export", conflicts_with = "out")]
    edited: Option<PathBuf>,
    /// Export every intent of a query, not only its first
    #[arg(long, requires = "export")]
    multi_label: bool,
    /// Write an HTML page with the concept graph, a map and the clusters
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the concept graph alone
    #[arg(long, value_name = "FILE.svg")]
    graph: Option<PathBuf>,
}

/// Paths that have been checked.
pub struct Outputs<'a> {
    args: &'a OutputArgs,
    renamings: Option<BTreeMap<String, String>>,
}

impl OutputArgs {
    pub fn prepare<'a>(&'a self, inputs: impl Iterator<Item = &'a PathBuf>) -> Result<Outputs<'a>> {
        let (inputs, mut seen) = (Vec::from_iter(inputs.chain(&self.edited)), BTreeSet::new());
        for path in [&self.out, &self.export, &self.report, &self.graph].into_iter().flatten() {
            check_output_path(path, inputs.iter().copied())?;
            let (whole, name) = (path::absolute(path)?, path.display());
            ensure!(seen.insert(whole), "{name} is named for two outputs; give each its own name");
        }
        self.out.iter().chain(&self.export).try_for_each(|path| sheet::check(path))?;
        self.report.iter().try_for_each(|path| check_report_path(path, []))?;
        ensure!(
            self.graph.iter().all(|path| path.extension().is_some_and(|end| end == "svg")),
            "give --graph a name that ends in .svg"
        );
        let renamings = self.edited.as_deref().map(read_renamings).transpose()?;
        Ok(Outputs { args: self, renamings: renamings.map(with_warnings) })
    }
}

impl Outputs<'_> {
    pub fn write(&self, mined: &Mined<'_>, queries: &Path) -> Result<()> {
        let OutputArgs { out, export, report: page, graph, .. } = self.args;
        if let Some(path) = page {
            let name = queries.file_name().unwrap_or_default();
            write(path, report(mined, &format!("Intents in {}", name.display())))?;
        }
        if let Some(path) = graph {
            write(path, ConceptGraph::new(mined).to_string())?;
        }
        ensure!(
            !mined.intents.is_empty() || out.is_none() && export.is_none(),
            "no intent was found; give more queries, lower --min-size or raise --radius"
        );
        if let Some(path) = export {
            self.export(mined, path)?;
        }
        if let Some(path) = out {
            write_taxonomy(mined, path)?;
        }
        Ok(())
    }

    fn export(&self, mined: &Mined<'_>, path: &Path) -> Result<()> {
        let names = self.names(mined)?;
        let mut sheet = Sheet::new(path, ["text", "label"]);
        for (query, intents) in &mined.labelled {
            let labels = intents.iter().filter_map(|&intent| names[intent]);
            let most = if self.args.multi_label { usize::MAX } else { 1 };
            let labels = Vec::from_iter(BTreeSet::from_iter(labels.take(most)));
            if !labels.is_empty() {
                sheet.row([query, &labels.join("|")]);
            }
        }
        sheet.save("labelled queries")
    }

    /// What each intent is exported as, if it is.
    fn names<'a>(&'a self, mined: &'a Mined<'_>) -> Result<Vec<Option<&'a str>>> {
        let proposed = mined.intents.iter().map(|intent| intent.name.as_str());
        let Some(renamings) = &self.renamings else { return Ok(proposed.map(Some).collect()) };
        let found = BTreeSet::from_iter(proposed.clone());
        let lost = Vec::from_iter(renamings.keys().filter(|name| !found.contains(name.as_str())));
        let advice = "use the queries and flags that proposed them";
        ensure!(lost.len() < renamings.len(), "no edited intent was found again; {advice}");
        if let Some(first) = lost.first() {
            say!(
                "warning: edited intents such as {first:?} were not found again ({}); {advice}",
                lost.len()
            );
        }
        Ok(proposed.map(|name| renamings.get(name).map(String::as_str)).collect())
    }
}

fn write_taxonomy(mined: &Mined<'_>, path: &Path) -> Result<()> {
    let mut sheet =
        Sheet::new(path, ["intent", "parent", "proposed", "sentences", "pattern", "example"]);
    for intent in mined.families().into_iter().flat_map(|(_, intents)| intents) {
        let (name, size) = (&intent.name, &intent.size.to_string());
        sheet.row([name, &intent.declared, name, size, &intent.pattern, intent.example]);
    }
    sheet.save("intents")
}

fn write(path: &Path, contents: String) -> Result<()> {
    save(path, contents)?;
    say!("Wrote {}.", path.display());
    Ok(())
}
