//! Reads a log of queries that have no labels.

use std::path::Path;

use crate::error::{DataError, Fault, Problem};
use crate::input::{self, Input};
use crate::labelled::read::{ReadOptions, TEXT};
use crate::lines::Lines;
use crate::location::Source;
use crate::table::{self, Cells, Column};

/// Plain queries may hold commas, tabs and braces, so only its name tells that a log is a table.
const TABLE_EXTENSIONS: [&str; 7] = ["csv", "tsv", "json", "jsonl", "ndjson", "parquet", "xlsx"];

/// Calls `visit` with each cell in a table's column of queries, or each line of any other file.
/// Either may be gzipped.
pub fn read_unlabelled(
    path: &Path,
    options: &ReadOptions,
    mut visit: impl FnMut(&str),
) -> Result<(), DataError> {
    if !is_table(path) {
        return read_lines(path, visit).map_err(|fault| fault.within(&Source::of(path)));
    }
    let columns = [
        TEXT.with_flag("--text-column", options.text_column.as_deref()),
        Column::new(&["label"], Cells::Optional),
    ];
    let mut read = table::read(path, &columns, options.sheet.as_deref(), |_, [query, _]| {
        visit(query);
        Ok(())
    });
    if let Err(DataError::File { problem, .. }) = &mut read
        && let Problem::NoHeader { fix, .. } = &mut **problem
    {
        *fix = "add one that names the column \"text\", or save one query a line as .txt".into();
    }
    read.map(drop)
}

fn is_table(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let extension = name.trim_end_matches(".gz").rsplit_once('.');
    extension.is_some_and(|(_, extension)| TABLE_EXTENSIONS.contains(&extension))
}

fn read_lines(path: &Path, mut visit: impl FnMut(&str)) -> Result<(), Fault> {
    let mut lines = Lines::new(input::decode(Input::open(path)?.stream));
    while let Some((number, line)) = lines.next_line()? {
        let line = str::from_utf8(line).map_err(|_| Problem::NotUtf8.at(number))?;
        line.split('\r').for_each(&mut visit);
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
    fn a_fault_names_its_line_and_its_fix() {
        let message = |name, contents: &[u8]| read(name, contents).unwrap_err().to_string();
        assert!(message("log.txt", b"time\ncaf\xe9\n").contains("line 2: the text is not UTF-8"));
        assert!(message("log.csv", b"rain\ntime\n").contains("one query a line as .txt"));
    }
}
