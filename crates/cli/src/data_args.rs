//! The flags of every command that reads labelled queries.

use std::path::PathBuf;

use anyhow::Result;
use intent_data::{LabelledQueries, Noted, ReadOptions, audit, overlap, read_labelled};

use crate::say::say;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading data")]
pub struct DataArgs {
    /// The column of queries, if it is not named text, query or utterance
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The column of labels, if it is not named label, intent or category
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Leave out the rows that have no label
    #[arg(long)]
    skip_unlabelled: bool,
}

impl DataArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            text_column: self.text_column.clone(),
            label_column: self.label_column.clone(),
            sheet: self.sheet.clone(),
        }
    }

    /// Warns on standard error of anything suspect in the rows.
    pub fn read(&self, paths: &[PathBuf]) -> Result<LabelledQueries> {
        let mut data = read_labelled(paths, &self.options())?;
        if self.skip_unlabelled {
            let rows = data.len();
            data = data.without_unlabelled();
            match rows - data.len() {
                0 => {}
                1 => say!("Skipping 1 row with no label."),
                skipped => say!("Skipping {skipped} rows with no label."),
            }
        }
        Ok(with_warnings(Noted { findings: audit(&data), value: data }))
    }
}

/// Says the findings on standard error.
pub fn with_warnings<T>(Noted { value, findings }: Noted<T>) -> T {
    findings.iter().for_each(|finding| say!("warning: {finding}"));
    value
}

pub fn warn_of_overlap(training: &LabelledQueries, held_out: &LabelledQueries) {
    if let Some(finding) = overlap(training, held_out) {
        say!("warning: {finding}");
    }
}
