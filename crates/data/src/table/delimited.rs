//! CSV, TSV and their kin. The separator is whichever makes sense of the header.

use std::borrow::Cow;

use super::header::{self, Layout, SAMPLE_ROWS, Sample};
use super::records::Records;
use super::{Column, Sink, is_empty_row};
use crate::error::{Fault, Problem};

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
        let mut records = Records::new(self.text, self.separator, self.header_is_quoted());
        let (mut record, mut cells) = (Vec::new(), Vec::new());
        while let Some(line) = records.read(&mut record)? {
            if self.layout.is_data(line, &record) {
                self.pick(&mut record, sink.columns, &mut cells)
                    .map_err(|problem| problem.at(line))?;
                sink.push(line, &cells)?;
            }
        }
        Ok(())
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
        && let Ok(Some(line)) = records.read(&mut record)
    {
        header::add_row(&mut sample, line, &record);
    }
    sample
}
