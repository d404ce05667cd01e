//! The flags that say how to read a log of queries.

use std::path::Path;

use anyhow::{Result, ensure};
use intent_classifier::Limits;
use intent_data::{LogOptions, LogRow, Noted, ReadOptions, read_log};
use intent_text::normalise;

use crate::data_args::with_warnings;
use crate::say::say;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the log")]
pub struct LogArgs {
    /// The column of queries, if it is not named text, query or utterance
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The column of how often each was typed, if it is not named count, weight or frequency
    #[arg(long, value_name = "NAME")]
    count_column: Option<String>,
    /// The column of labels to compare with, if it is not named label, intent or category
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl LogArgs {
    /// Visits at least one row, and none that is blank, too long, or has a count of 0.
    pub fn read(
        &self,
        path: &Path,
        date_column: Option<&str>,
        mut visit: impl FnMut(LogRow<'_>),
    ) -> Result<()> {
        let options = LogOptions {
            table: ReadOptions {
                text_column: self.text_column.clone(),
                label_column: self.label_column.clone(),
                sheet: self.sheet.clone(),
            },
            count_column: self.count_column.clone(),
            date_column: date_column.map(String::from),
        };
        let (limit, mut too_long, mut has_queries) = (Limits::DEFAULT.bytes, 0_usize, false);
        let findings = read_log(path, &options, |row| {
            if row.query.len() > limit {
                too_long += 1;
            } else if row.count > 0.0 && !is_blank(row.query) {
                has_queries = true;
                visit(row);
            }
        })?;
        with_warnings(Noted { value: (), findings });
        if too_long > 0 {
            say!("warning: queries of over {limit} bytes are left out ({too_long})");
        }
        ensure!(has_queries, "{} has no queries; write one a line", path.display());
        Ok(())
    }
}

fn is_blank(query: &str) -> bool {
    !query.bytes().any(|byte| byte.is_ascii_graphic()) && normalise(query).is_empty()
}
