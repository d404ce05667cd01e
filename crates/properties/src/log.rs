//! Query logs and lists of word counts. The input is a table in any form, or lines.

use std::path::Path;

use intent_data::{
    DataError, LogOptions, ReadOptions, parse_time, read_log, read_unlabelled, read_word_counts,
};

use crate::file::{read, read_however_saved};

type Counts = Vec<(String, f64)>;

pub fn check(input: &[u8]) {
    let (rows, words) = (read_however_saved(input, rows), read_however_saved(input, word_counts));
    for (text, count) in rows.iter().chain(&words).flatten() {
        assert!(count.is_finite() && *count >= 0.0, "{text:?} counts {count}");
    }
    if let Some(rows) = rows {
        let mut rows = rows.into_iter().map(|(query, _)| query).peekable();
        let mut others = read(input, queries).expect("a log with counts is also one without");
        others.retain(|query| rows.next_if_eq(query).is_none());
        assert_eq!(rows.next(), None);
        // Only a reader of counts can tell a row that totals the others, and it warns of that.
        assert!(others.is_empty() || read(input, has_warnings) == Some(true), "{others:?}");
    }
}

fn rows(path: &Path) -> Result<Counts, DataError> {
    let mut rows = Vec::new();
    read_log(path, &LogOptions::default(), |row| {
        if let Some(time) = parse_time(row.date) {
            assert!(!row.date.is_empty(), "a row with no date is at {time}");
        }
        rows.push((row.query.into(), row.count));
    })?;
    Ok(rows)
}

fn has_warnings(path: &Path) -> Result<bool, DataError> {
    Ok(!read_log(path, &LogOptions::default(), |_| {})?.is_empty())
}

fn queries(path: &Path) -> Result<Vec<String>, DataError> {
    let mut queries = Vec::new();
    read_unlabelled(path, &ReadOptions::default(), |query| queries.push(query.into()))?;
    Ok(queries)
}

fn word_counts(path: &Path) -> Result<Counts, DataError> {
    let mut counts = Vec::new();
    read_word_counts(path, |word, count| counts.push((word.into(), count)))?;
    Ok(counts)
}
