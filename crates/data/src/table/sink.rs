//! Takes the rows of a table in any form, tidies their cells, and hands them on in order.

use std::borrow::Cow;

use rayon::prelude::*;

use super::Column;
use super::cell::tidy;
use crate::error::{Fault, Problem};
use crate::note::Note;

/// About how much of a text one thread reads at a time.
pub(super) const PIECE_BYTES: usize = 128 << 10;

/// Bounds the rows that wait in memory for those before them.
const PIECES_A_THREAD: usize = 8;

/// Takes a row's line, and a cell for each column.
type Visit<'a> = dyn FnMut(u64, &mut dyn Iterator<Item = &str>) -> Result<(), Problem> + 'a;

pub(super) struct Sink<'a> {
    pub columns: &'a [Column<'a>],
    pub rows: usize,
    /// On how the rows were read.
    pub notes: Vec<Note>,
    visit: &'a mut Visit<'a>,
    spare: TidyRows,
}

/// Rows that wait for their turn.
#[derive(Default)]
pub(super) struct TidyRows {
    /// Every cell, end to end.
    text: String,
    lengths: Vec<usize>,
    lines: Vec<u64>,
}

impl TidyRows {
    /// `cells` holds one cell for each of `columns`. An error must end the reading.
    pub fn push(
        &mut self,
        columns: &[Column<'_>],
        line: u64,
        cells: &[Cow<'_, str>],
    ) -> Result<(), Fault> {
        for (column, cell) in columns.iter().zip(cells) {
            let cell = tidy(cell, column.cells);
            if cell.is_empty() && column.is_always_filled() {
                return Err(Problem::EmptyCell { role: column.role() }.at(line));
            }
            self.text.push_str(&cell);
            self.lengths.push(cell.len());
        }
        self.lines.push(line);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Returns how many rows there were.
    fn drain(&mut self, columns: usize, visit: &mut Visit<'_>) -> Result<usize, Fault> {
        let mut start = 0;
        for (&line, lengths) in self.lines.iter().zip(self.lengths.chunks(columns)) {
            let mut cells = lengths.iter().map(|length| {
                start += length;
                &self.text[start - length..start]
            });
            visit(line, &mut cells).map_err(|problem| problem.at(line))?;
        }
        self.text.clear();
        self.lengths.clear();
        Ok(self.lines.drain(..).count())
    }
}

impl<'a> Sink<'a> {
    /// `visit` must take every cell.
    pub fn new(columns: &'a [Column<'a>], visit: &'a mut Visit<'a>) -> Self {
        Self { columns, rows: 0, notes: Vec::new(), visit, spare: TidyRows::default() }
    }

    /// `cells` holds one cell for each of `self.columns`.
    pub fn push(&mut self, line: u64, cells: &[Cow<'_, str>]) -> Result<(), Fault> {
        self.spare.push(self.columns, line, cells)?;
        self.rows += self.spare.drain(self.columns.len(), self.visit)?;
        Ok(())
    }

    /// Reads `pieces` in parallel, and returns what `read` found in each. The rows, and the first
    /// fault, are those that reading them in turn would give.
    pub fn read_pieces<Piece: Send, Found: Send>(
        &mut self,
        pieces: impl Iterator<Item = Piece>,
        read: impl Fn(Piece, &mut TidyRows) -> Result<Found, Fault> + Sync,
    ) -> Result<Vec<Found>, Fault> {
        let (mut pieces, mut findings) = (pieces.peekable(), Vec::new());
        while pieces.peek().is_some() {
            let wave = pieces.by_ref().take(PIECES_A_THREAD * rayon::current_num_threads());
            let outcomes = Vec::from_par_iter(Vec::from_iter(wave).into_par_iter().map(|piece| {
                let mut rows = TidyRows::default();
                (read(piece, &mut rows), rows)
            }));
            for (found, mut rows) in outcomes {
                self.rows += rows.drain(self.columns.len(), self.visit)?;
                findings.push(found?);
            }
        }
        Ok(findings)
    }
}
