//! The distinct queries of a log, with their counts and any labels.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use intent_classifier::Limits;
use intent_data::{LogOptions, Noted, ReadOptions, read_log};
use intent_mining::Query;

use crate::data_args::with_warnings;
use crate::say::say;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the queries")]
pub struct QueryArgs {
    /// The column of queries, if it is not named text, query or question
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The column of how often each was asked, if it is not named count, weight or frequency
    #[arg(long, value_name = "NAME")]
    count_column: Option<String>,
    /// The column of labels to score against, if it is not named label, intent or category
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

/// Sorted, so that the order of the file's rows changes nothing.
pub struct Log(BTreeMap<String, Entry>);

#[derive(Default)]
struct Entry {
    count: u32,
    /// The first that it was given.
    label: Option<Box<str>>,
}

impl QueryArgs {
    pub fn read(&self, path: &Path) -> Result<Log> {
        let [text_column, count_column, label_column, sheet] =
            [&self.text_column, &self.count_column, &self.label_column, &self.sheet]
                .map(Option::clone);
        let table = ReadOptions { text_column, label_column, sheet };
        let options = LogOptions { table, count_column, date_column: None };
        let (mut entries, mut too_long, limit) = (BTreeMap::new(), 0, Limits::DEFAULT.bytes);
        let findings = read_log(path, &options, |row| match row.query.trim() {
            query if query.len() > limit => too_long += 1,
            query if query.is_empty() || row.count == 0.0 => {}
            query => {
                let entry: &mut Entry = entries.entry(query.into()).or_default();
                entry.count = entry.count.saturating_add(row.count.ceil() as u32);
                if entry.label.is_none() && !row.label.is_empty() {
                    entry.label = Some(row.label.into());
                }
            }
        })?;
        if too_long > 0 {
            say!("warning: queries of over {limit} bytes are left out ({too_long})");
        }
        Ok(with_warnings(Noted { value: Log(entries), findings }))
    }
}

impl Log {
    pub fn queries(&self) -> Vec<Query<'_>> {
        let entries = self.0.iter();
        Vec::from_iter(entries.map(|(text, Entry { count, label })| Query {
            text,
            count: *count as usize,
            label: label.as_deref(),
        }))
    }
}
