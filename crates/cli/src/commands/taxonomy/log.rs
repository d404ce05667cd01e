//! The distinct queries of a log, with their counts and any labels.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use intent_mining::Query;

use crate::log_args::LogArgs;

/// Sorted, so that the order of the file's rows changes nothing.
pub struct Log(BTreeMap<String, Entry>);

#[derive(Default)]
struct Entry {
    count: u32,
    /// The first that it was given.
    label: Option<Box<str>>,
}

impl Log {
    pub fn read(path: &Path, reading: &LogArgs) -> Result<Self> {
        let mut entries = BTreeMap::<String, Entry>::new();
        reading.read(path, None, |row| {
            let entry = entries.entry(row.query.trim().into()).or_default();
            entry.count = entry.count.saturating_add(row.count.ceil() as u32);
            if entry.label.is_none() && !row.label.is_empty() {
                entry.label = Some(row.label.into());
            }
        })?;
        Ok(Self(entries))
    }

    pub fn queries(&self) -> Vec<Query<'_>> {
        let entries = self.0.iter();
        Vec::from_iter(entries.map(|(text, Entry { count, label })| Query {
            text,
            count: *count as usize,
            label: label.as_deref(),
        }))
    }
}
