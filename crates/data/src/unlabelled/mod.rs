//! Reads a log of queries, which need have no labels.

mod capture;
mod count;
mod time;

use std::path::Path;

use self::count::Counts;
pub use self::time::parse_time;
use crate::error::{DataError, Fault, Problem};
use crate::input::{self, Input};
use crate::labelled::audit::Finding;
use crate::labelled::read::{LABEL, ReadOptions, TEXT};
use crate::lines::Lines;
use crate::location::Source;
use crate::note::Note;
use crate::table::{self, Cells, Column};

/// Plain queries may hold commas, tabs and braces, so only its name tells that a log is a table.
const TABLE_EXTENSIONS: [&str; 7] = ["csv", "tsv", "json", "jsonl", "ndjson", "parquet", "xlsx"];

const COUNT: Column<'_> = Column::new(
    &["count", "weight", "frequency", "freq", "searches", "impressions", "次数"],
    Cells::Detail,
);
const DATE: Column<'_> = Column::new(
    &["date", "timestamp", "datetime", "time", "querytime", "day", "日期", "时间"],
    Cells::Detail,
);

/// Where the data is in a log whose names are unusual.
#[derive(Clone, Debug, Default)]
pub struct LogOptions {
    pub table: ReadOptions,
    /// `--count-column`
    pub count_column: Option<String>,
    /// `--date-column`
    pub date_column: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogRow<'a> {
    /// May be blank.
    pub query: &'a str,
    /// How many queries the row stands for.
    pub count: f64,
    /// For [`parse_time`]. Empty if the log has none, as is the label.
    pub date: &'a str,
    pub label: &'a str,
}

/// Calls `visit` with each row of a table or a capture folder, or each line of any other file.
/// A file may be gzipped. Returns what to warn of.
pub fn read_log(
    path: &Path,
    options: &LogOptions,
    mut visit: impl FnMut(LogRow<'_>),
) -> Result<Vec<Finding>, DataError> {
    let is_text = matches!(table_extension(path), Some("csv" | "tsv"));
    let mut counts = if is_text { Counts::default() } else { Counts::with_decimal_points() };
    let mut total_row = None;
    let (source, mut notes) = read_cells(path, options, |line, [query, label, count, date]| {
        match counts.read(line, query, count)? {
            Some(count) => visit(LogRow { query, count, date, label }),
            None => total_row = Some(Note::Total(query.into())),
        }
        Ok(())
    })?;
    counts.finish().map_err(|fault| fault.within(&source))?;
    notes.extend(total_row);
    Ok(table::findings((source, notes)))
}

/// As [`read_log`], for the queries alone.
pub fn read_unlabelled(
    path: &Path,
    options: &ReadOptions,
    mut visit: impl FnMut(&str),
) -> Result<(), DataError> {
    let table = ReadOptions { label_column: None, ..options.clone() };
    let read =
        read_cells(path, &LogOptions { table, ..LogOptions::default() }, |_, [query, ..]| {
            visit(query);
            Ok(())
        });
    read.map(drop)
}

fn read_cells(
    path: &Path,
    options: &LogOptions,
    mut visit: impl FnMut(u64, [&str; 4]) -> Result<(), Problem>,
) -> Result<(Source, Vec<Note>), DataError> {
    let LogOptions { table, count_column, date_column } = options;
    let columns = [
        TEXT.holding(Cells::Logged).with_flag("--text-column", table.text_column.as_deref()),
        LABEL.holding(Cells::Detail).with_flag("--label-column", table.label_column.as_deref()),
        COUNT.with_flag("--count-column", count_column.as_deref()),
        DATE.with_flag("--date-column", date_column.as_deref()),
    ];
    let source = Source::of(path);
    if path.is_dir() || capture::is_capture(path) {
        return capture::read(path, &columns, visit).map(|()| (source, Vec::new()));
    }
    if table_extension(path).is_none() {
        read_lines(path, |line, query| visit(line, [query, "", "", ""]))
            .map_err(|fault| fault.within(&source))?;
        return Ok((source, Vec::new()));
    }
    let mut read = table::read(path, &columns, table.sheet.as_deref(), visit);
    if let Err(DataError::File { problem, .. }) = &mut read
        && let Problem::NoHeader { fix, .. } = &mut **problem
    {
        *fix = "add one that names the column \"text\", or save one query a line as .txt".into();
    }
    read
}

fn table_extension(path: &Path) -> Option<&'static str> {
    let name = path.to_string_lossy().to_lowercase();
    let (_, extension) = name.trim_end_matches(".gz").rsplit_once('.')?;
    TABLE_EXTENSIONS.into_iter().find(|&known| known == extension)
}

fn read_lines(
    path: &Path,
    mut visit: impl FnMut(u64, &str) -> Result<(), Problem>,
) -> Result<(), Fault> {
    let mut lines = Lines::new(input::decode(Input::open(path)?.stream));
    while let Some((number, line)) = lines.next_line()? {
        let line = str::from_utf8(line).map_err(|_| Problem::NotUtf8.at(number))?;
        line.split('\r').try_for_each(|query| visit(number, query))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::GzEncoder;

    use super::*;

    fn read(name: &str, contents: &[u8]) -> Result<Vec<String>, DataError> {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut queries) = (folder.path().join(name), Vec::new());
        std::fs::write(&path, contents).unwrap();
        read_unlabelled(&path, &ReadOptions::default(), |query| queries.push(query.into()))?;
        Ok(queries)
    }

    #[test]
    fn a_log_gives_only_its_queries_whatever_its_form() {
        let mut zipped = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        zipped.write_all(b"rain, or not\ntime\n").unwrap();
        let zipped = zipped.finish().unwrap();
        let forms: [(&str, &[u8]); 7] = [
            ("mac.txt", b"rain, or not\rtime\r"),
            ("log", b"\xef\xbb\xbfrain, or not\r\ntime"),
            ("log.txt.gz", &zipped),
            ("log.CSV", b"user,query\r\nann,\"rain, or not\"\r\nbob,time\r\n"),
            ("log.csv", b"query\n\"rain, or not\"\ntime\n"),
            ("log.tsv", b"text\tcount\nrain, or not\t2\ntime\t1\n"),
            ("log.jsonl", b"{\"query\": \"rain, or not\", \"user\": 1}\n{\"query\": \"time\"}\n"),
        ];
        for (name, contents) in forms {
            assert_eq!(read(name, contents).unwrap(), ["rain, or not", "time"], "{name}");
        }
    }

    #[test]
    fn a_query_may_be_blank_or_spelt_like_a_column() {
        let log = b"query,intent,category\nquestion,a,b\n,a,b\n";
        assert_eq!(read("log.csv", log).unwrap(), ["question", ""]);
    }

    #[test]
    fn a_fault_names_its_line_and_its_fix() {
        let message = |name, contents: &[u8]| read(name, contents).unwrap_err().to_string();
        assert!(message("log.txt", b"time\ncaf\xe9\n").contains("line 2: the text is not UTF-8"));
        assert!(message("log.csv", b"rain\ntime\n").contains("one query a line as .txt"));
    }
}
