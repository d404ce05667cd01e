//! CSV, TSV and their kin. The separator is whichever makes sense of the header.

use std::borrow::Cow;

use super::header::{self, Layout, SAMPLE_ROWS, Sample};
use super::records::{Extent, Records};
use super::{Column, Sink, TidyRows, is_empty_row};
use crate::error::{Fault, Problem};
use crate::excerpt::Examples;
use crate::note::Note;

/// In order of preference, where several fit.
const SEPARATORS: [u8; 4] = *b"\t,;|";

pub(super) struct Table<'a> {
    text: &'a str,
    separator: u8,
    layout: Layout,
}

impl<'a> Table<'a> {
    pub fn find(text: &'a str, columns: &[Column<'_>]) -> Result<Self, Fault> {
        let samples = SEPARATORS.map(|separator| sample(text, separator));
        let (reading, layout) = Layout::find(&samples, columns)?;
        Ok(Self { text, separator: SEPARATORS[reading], layout })
    }

    pub fn has_header(&self) -> bool {
        self.layout.header_line.is_some()
    }

    pub fn read(&self, sink: &mut Sink<'_>) -> Result<(), Fault> {
        let records = Records::new(self.text, self.separator, self.header_is_quoted());
        let columns = sink.columns;
        let joined_lines = sink
            .read_pieces(records.pieces(), |piece, rows| self.read_piece(piece, columns, rows))?
            .concat();
        sink.notes.extend(self.layout.title_note("line"));
        if !joined_lines.is_empty() {
            let ranges = Examples::of(joined_lines, |(from, to)| format!("lines {from} to {to}"));
            sink.notes.push(Note::JoinedLines(ranges));
        }
        Ok(())
    }

    /// Returns the first and last line of each record that might be several rows.
    fn read_piece(
        &self,
        mut records: Records<'a>,
        columns: &[Column<'_>],
        rows: &mut TidyRows,
    ) -> Result<Vec<(u64, u64)>, Fault> {
        let (mut record, mut cells) = (Vec::new(), Vec::new());
        let mut joined_lines = Vec::new();
        while let Some(extent) = records.read(&mut record) {
            let line = extent.first_line;
            if extent.last_line > line && record.iter().any(|cell| self.could_hold_rows(cell)) {
                if self.looks_like_rows(&extent) {
                    return Err(Problem::AmbiguousQuote { closes: extent.last_line }.at(line));
                }
                joined_lines.push((line, extent.last_line));
            }
            if self.layout.is_data(line, &record, columns)? {
                self.pick(&mut record, columns, &mut cells).map_err(|problem| problem.at(line))?;
                rows.push(columns, line, &cells)?;
            }
        }
        Ok(joined_lines)
    }

    /// Whether the quotes around `cell` might be two stray ones, on different rows.
    fn could_hold_rows(&self, cell: &str) -> bool {
        cell.contains('\n') && cell.contains(char::from(self.separator))
    }

    /// Whether most of a record's lines have enough cells to be rows. One such line is the record's
    /// own, and a second needs only a comma in a sentence; but a tab is never punctuation.
    fn looks_like_rows(&self, extent: &Extent<'_>) -> bool {
        let lines = || extent.text.lines().filter(|line| !line.trim().is_empty());
        let cells = |line: &str| line.split(char::from(self.separator)).count();
        let rows = lines().filter(|line| cells(line) >= self.layout.names.len()).count();
        let too_many_for_chance = if self.separator == b'\t' { 2 } else { 3 };
        rows >= too_many_for_chance && rows * 2 > lines().count()
    }

    /// No usual column name needs quotes, so a writer that quotes the header quotes everything.
    fn header_is_quoted(&self) -> bool {
        let header =
            self.layout.header_line.and_then(|line| self.text.lines().nth(line as usize - 1));
        let is_quoted = |&at: &usize| {
            header.is_some_and(|header| header.contains(&format!("\"{}\"", self.layout.names[at])))
        };
        self.layout.places.iter().flatten().all(is_quoted)
    }

    /// Moves the wanted cells of `record` to `cells`.
    fn pick(
        &self,
        record: &mut [Cow<'a, str>],
        columns: &[Column<'_>],
        cells: &mut Vec<Cow<'a, str>>,
    ) -> Result<(), Problem> {
        let (expected, separator) = (self.layout.names.len(), char::from(self.separator));
        if record.get(expected..).is_some_and(|extra| !is_empty_row(extra)) {
            return Err(Problem::TooManyCells { found: record.len(), expected, separator });
        }
        cells.clear();
        for (column, place) in columns.iter().zip(&self.layout.places) {
            cells.push(match place.and_then(|at| record.get_mut(at)) {
                Some(cell) => std::mem::take(cell),
                None if column.is_required() => {
                    return Err(Problem::TooFewCells { role: column.role(), separator });
                }
                None => Cow::default(),
            });
        }
        Ok(())
    }
}

fn sample(text: &str, separator: u8) -> Sample {
    let mut records = Records::new(text, separator, true);
    let (mut sample, mut record) = (Sample::new(), Vec::new());
    while sample.len() < SAMPLE_ROWS
        && let Some(extent) = records.read(&mut record)
    {
        header::add_row(&mut sample, extent.first_line, &record);
    }
    sample
}
