//! What a reader left out or had to guess in a file that it could still read.

use std::fmt;

use crate::excerpt::{Examples, quoted, quoted_list};
use crate::labelled::audit::Finding;

/// What a file holds, and what its user should be told of how it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Noted<T> {
    pub value: T,
    pub findings: Vec<Finding>,
}

/// A choice that is usually right, but loses rows when it is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// The rows above the header, which were skipped.
    Title(Examples),
    /// Lines that quotes join into one row, though they hold separators as rows do.
    JoinedLines(Examples),
    /// How many rows of exported clusters were left out, since nobody has named them.
    Unnamed(usize),
    /// The name of a row of a log that was left out, since it totals the others.
    Total(String),
    /// The sheets that are not empty and were not read, and how to have one read.
    UnreadSheets { sheets: Vec<String>, fix: &'static str },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Title(rows) => {
                let count = rows.counted("row", "rows");
                write!(f, "skipped {count} above the header as a title: {rows}")
            }
            Self::JoinedLines(ranges) => write!(
                f,
                "{} a quoted cell with both line breaks and separators ({ranges}); \
                 if those lines are separate rows, remove the quotes",
                ranges.counted("row has", "rows have")
            ),
            Self::Unnamed(rows) => {
                write!(f, "exported rows that have no label are left out ({rows})")
            }
            Self::Total(name) => {
                write!(f, "the row {} is left out, as the sum of those above it", quoted(name))
            }
            Self::UnreadSheets { sheets, fix } => {
                write!(f, "only this sheet was read, and not {}; {fix}", quoted_list(sheets))
            }
        }
    }
}
