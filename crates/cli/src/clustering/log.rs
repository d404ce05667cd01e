//! The flags that say how to read a log.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, ensure};
use intent_classifier::Limits;
use intent_data::{LogOptions, Noted, ReadOptions, read_log};
use intent_discovery::{LogBuilder, Period, QueryLog};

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
    /// Group at most this many distinct queries, and assign the rest. The time grows with its square
    #[arg(long, value_name = "N", default_value = "20000")]
    pub sample: NonZeroUsize,
}

impl LogArgs {
    pub fn read(
        &self,
        path: &Path,
        period: Period,
        date_column: Option<&str>,
        into: &mut LogBuilder,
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
        let mut has_queries = false;
        let findings = read_log(path, &options, |row| has_queries |= into.add(row, period))?;
        with_warnings(Noted { value: (), findings });
        let (path, limit) = (path.display(), Limits::DEFAULT.bytes);
        ensure!(has_queries, "{path} has no queries; write one a line, of at most {limit} bytes");
        Ok(())
    }
}

pub fn finish(log: LogBuilder) -> QueryLog {
    if log.too_long > 0 {
        let limit = Limits::DEFAULT.bytes;
        say!("warning: queries of over {limit} bytes are left out ({})", log.too_long);
    }
    log.finish()
}
