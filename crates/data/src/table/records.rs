//! Splits delimited text into records, deciding cell by cell whether a quote is quoting.
//!
//! Query logs hold bare quotes, and spreadsheets quote their cells. A CSV library must be told
//! which to expect, and when told wrongly it joins rows without a word. Here a quote opens a cell
//! only if it also closes one; any other is part of the text.

use std::borrow::Cow;
use std::iter;

use super::PIECE_BYTES;
use crate::input::count_line_breaks;

/// The lines that one record takes up: several, if a quoted cell holds line breaks.
pub(super) struct Extent<'a> {
    pub first_line: u64,
    pub last_line: u64,
    /// The record as it was written.
    pub text: &'a str,
}

pub(super) struct Records<'a> {
    text: &'a str,
    separator: u8,
    /// Whether the writer quotes cells that do not need it, as R does.
    quotes_every_cell: bool,
    offset: usize,
    /// No record that begins here or later is read.
    end: usize,
    line: u64,
}

impl<'a> Records<'a> {
    /// `separator` is ASCII.
    pub fn new(text: &'a str, separator: u8, quotes_every_cell: bool) -> Self {
        Self { text, separator, quotes_every_cell, offset: 0, end: text.len(), line: 1 }
    }

    /// The same records, a few at a time. Only a pass from the start can tell which line breaks
    /// are within quotes.
    pub fn pieces(mut self) -> impl Iterator<Item = Self> {
        let mut cells = Vec::new();
        iter::from_fn(move || {
            let piece = Self { end: self.end.min(self.offset + PIECE_BYTES), ..self };
            while self.offset < piece.end {
                self.read(&mut cells);
            }
            (piece.offset < piece.end).then_some(piece)
        })
    }

    /// Fills `cells` with the next record, untrimmed.
    pub fn read(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Option<Extent<'a>> {
        if self.offset >= self.end {
            return None;
        }
        cells.clear();
        let (start, first_line) = (self.offset, self.line);
        loop {
            cells.push(self.quoted_cell().unwrap_or_else(|| self.plain_cell().into()));
            let end = self.offset;
            self.offset += 1;
            if self.text.as_bytes().get(end) != Some(&self.separator) {
                let last_line = self.line;
                self.line += 1;
                return Some(Extent { first_line, last_line, text: &self.text[start..end] });
            }
        }
    }

    fn plain_cell(&mut self) -> &'a str {
        let rest = &self.text[self.offset..];
        let length = rest.bytes().position(|byte| self.ends_cell(byte)).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n'
    }

    /// Takes the next cell if it is a quoted one.
    fn quoted_cell(&mut self) -> Option<Cow<'a, str>> {
        let opened = self.text[self.offset..].trim_start_matches(' ').strip_prefix('"')?;
        let (inside, after) = split_at_closing_quote(opened)?;
        let after = after.trim_start_matches([' ', '\r']);
        if after.bytes().next().is_some_and(|byte| !self.ends_cell(byte)) {
            return None;
        }
        if self.separator == b'\t' && !self.quotes_every_cell && !is_spreadsheet_quoting(inside) {
            return None;
        }
        self.offset = self.text.len() - after.len();
        self.line += count_line_breaks(inside.as_bytes());
        Some(if inside.contains('"') { inside.replace("\"\"", "\"").into() } else { inside.into() })
    }
}

/// Splits around the first quote that is not doubled.
fn split_at_closing_quote(text: &str) -> Option<(&str, &str)> {
    let mut from = 0;
    loop {
        let quote = from + text[from..].find('"')?;
        let after = &text[quote + 1..];
        if !after.starts_with('"') {
            return Some((&text[..quote], after));
        }
        from = quote + 2;
    }
}

/// Whether a spreadsheet would have quoted this tab-separated cell. If not, the quotes are the
/// user's, as in a search for an `"exact phrase"`.
fn is_spreadsheet_quoting(inside: &str) -> bool {
    inside.is_empty() || inside.contains(['\t', '\n', '\r', '"', ',', ';'])
}
