//! What can be wrong with a user's file. Each message gives the cause and the fix.

use std::io::{self, ErrorKind};

use crate::excerpt::{Examples, one_line, quoted, quoted_list};
use crate::location::{Location, Source};

/// Why data could not be read or used.
#[derive(Debug, thiserror::Error)]
pub enum DataError {
    #[error("{location}: {problem}")]
    File { location: Location, problem: Box<Problem> },

    #[error(
        "{} several labels, but the rest have one at most ({rows}). \
         Correct them, or pass --multi-label if a query may have several intents",
        .rows.counted("row has", "rows have")
    )]
    SeveralLabels { rows: Examples },

    #[error(
        "{} no label, but the rest have exactly one ({rows}). Label them, pass --skip-unlabelled \
         to leave them out, or pass --multi-label if a query may have no intent",
        .rows.counted("row has", "rows have")
    )]
    Unlabelled { rows: Examples },

    #[error("no row has a label; if the labels are in another column, name it with --label-column")]
    NoLabels,

    #[error(
        "cannot make {folds} folds of {texts} distinct queries: \
         there must be at least 2 folds, and a query for each"
    )]
    Folds { folds: usize, texts: usize },
}

/// What is wrong at one place in a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    #[error("{0}; {fix}", fix = fix_for(.0))]
    Io(io::Error),

    #[error("the text is not UTF-8; save the file as UTF-8 (in Excel, \"CSV UTF-8\")")]
    NotUtf8,

    #[error("there are no rows of data; check that this is the right file")]
    NoRows,

    #[error("this is {form}; {fix}")]
    UnsupportedForm { form: &'static str, fix: &'static str },

    #[error("not readable as {form} ({}); export or copy the file again", one_line(.cause))]
    Damaged { form: &'static str, cause: String },

    #[error(
        "this zip archive is not an .xlsx workbook ({}); \
         unzip it, or if it is a workbook, save it again as .xlsx",
        one_line(.cause)
    )]
    NotWorkbook { cause: String },

    #[error(
        "this row looks like data, but is above the header, {}; \
         put a header at the top, or delete this row if it is a title",
        quoted_list(.header)
    )]
    DataAboveHeader { header: Vec<String> },

    #[error(
        "this row, {}, looks like another file's header; keep the files apart, \
         or save them as JSON Lines if it is data",
        quoted_list(.found)
    )]
    SecondHeader { found: Vec<String> },

    #[error("the first row, {}, is not a header; {fix}", quoted_list(.found))]
    NoHeader { found: Vec<String>, fix: String },

    #[error("there is no {} column among {}; {fix}", quoted(.name), quoted_list(.found))]
    MissingColumn { name: String, found: Vec<String>, fix: String },

    #[error("any of {} could be the {role} column; {fix}", quoted_list(.found))]
    AmbiguousColumn { role: &'static str, found: Vec<String>, fix: String },

    #[error("there is no sheet {}; the sheets are {}", quoted(.name), quoted_list(.found))]
    MissingSheet { name: String, found: Vec<String> },

    #[error("the sheets {} each hold a table; {fix}", quoted_list(.found))]
    AmbiguousSheet { found: Vec<String>, fix: &'static str },

    #[error(
        "{found} cells, but the table has {expected} columns; \
         put double quotes around a cell that holds {separator:?}"
    )]
    TooManyCells { found: usize, expected: usize, separator: char },

    #[error(
        "the row ends before its {role} cell; add it after {separator:?}, \
         or put double quotes around a cell that holds a line break"
    )]
    TooFewCells { role: &'static str, separator: char },

    #[error(
        "a quote opens here and closes on line {closes}, but these lines look like rows; \
         remove the quotes if they are, or save the table as JSON Lines if they are one cell"
    )]
    AmbiguousQuote { closes: u64 },

    #[error("the {role} is empty; fill it in or delete the row")]
    EmptyCell { role: &'static str },

    #[error("the {role} is {found}; store it as plain text, one to a row")]
    NotText { role: &'static str, found: &'static str },

    #[error("invalid JSON ({cause}); write one complete object for each row")]
    Json { cause: String },

    #[error(
        "{} is under {} here and under {} earlier; give each intent one parent",
        quoted(.intent), quoted(.second), quoted(.first)
    )]
    TwoParents { intent: String, first: String, second: String },

    #[error("there are more than {0} rows; use a sample of them")]
    TooManyRows(usize),

    #[error("the count is {}; write a plain number that is not negative, such as 1200", quoted(.0))]
    NotCount(String),

    #[error(
        "the count {} could be thousands or a fraction; \
         save the counts with no thousands separator, and with a point before any fraction",
        quoted(.0)
    )]
    AmbiguousCount(String),

    #[error(
        "this folder has no capture-*.jsonl file; name a log, or the folder of `intentd --capture`"
    )]
    NoCaptures,

    #[error(
        "this row names its cluster {}, and an earlier row names it {}; \
         keep one, and put exceptions in the label column",
        quoted(.second), quoted(.first)
    )]
    TwoClusterNames { first: String, second: String },

    #[error(
        "this row has a name_all but no discovered_cluster to apply it to; \
         restore that column, or put the name in the label column"
    )]
    NameWithoutCluster,

    #[error("force is {}; write yes or no", quoted(.0))]
    NotYesOrNo(String),

    #[error(
        "expected {expected} columns and found {found}; \
         write one token and its tag a line, with a blank line after each sentence"
    )]
    TokenColumns { found: usize, expected: usize },

    #[error("the tag is {}; write {expected}", quoted(.found))]
    InvalidTag { found: String, expected: &'static str },

    #[error("expected a word and {expected} numbers, and found {found}; give every word as many")]
    Dimension { found: usize, expected: usize },

    #[error(
        "expected a word and its numbers, or a count of words and a dimension; \
         give a GloVe, word2vec or fastText .vec file"
    )]
    NotVectors,

    #[error(
        "expected a word and its count, as on the other lines; \
         write a plain number, such as 1200, or delete the line"
    )]
    NotWordCount,

    #[error(
        "{} became {} here and {} earlier; keep one of the rows",
        quoted(.proposed), quoted(.second), quoted(.first)
    )]
    TwoNames { proposed: String, first: String, second: String },

    #[error("{} is not a finite number; correct or remove this word", quoted(.0))]
    NotFinite(String),

    #[error(
        "the header promises {promised} words and the file holds {found}; \
         copy the file again, or correct the header if the file was edited"
    )]
    WordCount { promised: u64, found: u64 },
}

fn fix_for(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::NotFound => "give the path of a file, or - for standard input",
        ErrorKind::IsADirectory => "name the files in it",
        ErrorKind::PermissionDenied => "check its permissions",
        _ => "export or copy the file again",
    }
}

// Not `#[from]`, which makes the cause a source too, so that a report would print it twice.
impl From<io::Error> for Problem {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}

impl Problem {
    pub(crate) fn at(self, line: u64) -> Fault {
        Fault { line: Some(line), problem: Box::new(self) }
    }
}

/// A problem whose file is not yet named, so that parsers need not know about files.
#[derive(Debug)]
pub(crate) struct Fault {
    line: Option<u64>,
    problem: Box<Problem>,
}

impl Fault {
    pub fn within(self, source: &Source) -> DataError {
        DataError::File { location: source.at(self.line), problem: self.problem }
    }
}

impl<P: Into<Problem>> From<P> for Fault {
    fn from(problem: P) -> Self {
        Self { line: None, problem: Box::new(problem.into()) }
    }
}
