//! Splits delimited text into records, deciding cell by cell whether a quote is quoting.
//!
//! Query logs hold bare quotes, and spreadsheets quote their cells. A CSV library must be told
//! which to expect, and when told wrongly it joins rows without a word. Here a quote opens a cell
//! only if it also closes one; any other is part of the text.

use std::borrow::Cow;

use crate::error::{Fault, Problem};
use crate::input::count_line_breaks;

pub(super) struct Records<'a> {
    text: &'a str,
    separator: u8,
    /// Whether the writer quotes cells that do not need it, as R does.
    quotes_every_cell: bool,
    offset: usize,
    line: u64,
}

impl<'a> Records<'a> {
    /// `separator` is ASCII.
    pub fn new(text: &'a str, separator: u8, quotes_every_cell: bool) -> Self {
        Self { text, separator, quotes_every_cell, offset: 0, line: 1 }
    }

    /// Fills `cells` with the next record, untrimmed, and returns the line on which it starts.
    pub fn read(&mut self, cells: &mut Vec<Cow<'a, str>>) -> Result<Option<u64>, Fault> {
        if self.offset >= self.text.len() {
            return Ok(None);
        }
        cells.clear();
        let first_line = self.line;
        loop {
            cells.push(match self.quoted_cell()? {
                Some(cell) => cell,
                None => self.plain_cell().into(),
            });
            let end = self.text.as_bytes().get(self.offset);
            self.offset += 1;
            if end != Some(&self.separator) {
                self.line += 1;
                return Ok(Some(first_line));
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
    fn quoted_cell(&mut self) -> Result<Option<Cow<'a, str>>, Fault> {
        let Some(opened) = self.text[self.offset..].trim_start_matches(' ').strip_prefix('"')
        else {
            return Ok(None);
        };
        let Some((inside, after)) = split_at_closing_quote(opened) else {
            return Ok(None);
        };
        let after = after.trim_start_matches([' ', '\r']);
        if after.bytes().next().is_some_and(|byte| !self.ends_cell(byte)) {
            return Ok(None);
        }
        let end = self.text.len() - after.len();
        let line_breaks = count_line_breaks(inside.as_bytes());
        if !self.quotes_every_cell {
            if self.separator == b'\t' {
                if !is_spreadsheet_quoting(inside) {
                    return Ok(None);
                }
            } else if line_breaks > 0 && self.could_be_rows(inside, end) {
                return Err(
                    Problem::AmbiguousQuote { closes: self.line + line_breaks }.at(self.line)
                );
            }
        }
        self.offset = end;
        self.line += line_breaks;
        Ok(Some(if inside.contains('"') {
            inside.replace("\"\"", "\"").into()
        } else {
            inside.into()
        }))
    }

    /// Whether the lines of a quoted cell read as well as rows between two stray quotes: each has
    /// as many separators as the next, and none is punctuation, which a space would follow.
    fn could_be_rows(&self, inside: &str, end: usize) -> bool {
        let separator = char::from(self.separator);
        let mut followers = inside.split(separator).skip(1).peekable();
        if followers.peek().is_none() || followers.any(|next| next.starts_with(char::is_whitespace))
        {
            return false;
        }
        let start = self.text[..self.offset].rfind('\n').map_or(0, |at| at + 1);
        let end = self.text[end..].find('\n').map_or(self.text.len(), |at| end + at);
        let lines = self.text[start..end].lines().filter(|line| !line.trim().is_empty());
        let mut counts = lines.map(|line| line.matches(separator).count());
        let first = counts.next();
        counts.all(|count| Some(count) == first)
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
    let spans_rows = inside.contains('\t') && inside.contains('\n');
    // A backslash escape is the mark of a raw log.
    let needs_quotes = inside
        .find(['\t', '\n', '\r', '"', ',', ';'])
        .is_some_and(|at| !inside[..at].ends_with('\\'));
    inside.is_empty() || needs_quotes && !spans_rows
}
