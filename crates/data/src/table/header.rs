//! Finds the header of a delimited file or a sheet, below any title, or does without one.

use std::cmp::Ordering;

use foldhash::HashSet;

use super::columns::{Cells, Column, are_one_name, locate};
use super::trim;
use crate::error::{Fault, Problem};
use crate::excerpt::{Examples, quoted_list};
use crate::note::Note;

/// How many rows to judge a table by.
pub(super) const SAMPLE_ROWS: usize = 1000;

/// How many rows may be a title or export details. The deeper the search, the likelier that a row
/// of data passes for the header, and hides those above it.
const TITLE_ROWS: usize = 20;

/// A longer cell is not worth comparing with the names of columns, in every row of a large file.
const LONGEST_NAME_BYTES: usize = 64;

/// A table's first rows that are not empty: the line and the trimmed cells of each.
pub(super) type Sample = Vec<(u64, Vec<String>)>;

/// Where the wanted columns are.
pub(super) struct Layout {
    /// The header's line; data starts below it.
    pub header_line: Option<u64>,
    /// The place in a row of each wanted column.
    pub places: Vec<Option<usize>>,
    /// The name of every column up to the last that has one; blanks if there is no header.
    pub names: Vec<String>,
    /// The rows above the header.
    title: Sample,
}

impl Layout {
    /// Chooses among several readings of a file, such as one for each separator, and returns the
    /// index of the reading with its layout. Of readings that fit equally, the first wins.
    pub fn find(samples: &[Sample], columns: &[Column<'_>]) -> Result<(usize, Self), Fault> {
        let (reading, (line, names)) = samples
            .iter()
            .enumerate()
            .flat_map(|(reading, sample)| {
                sample.iter().take(TITLE_ROWS + 1).map(move |row| (reading, row))
            })
            .min_by_key(|(_, (line, cells))| {
                (unnamed(columns, cells), filled(cells).count() < 2, *line)
            })
            .ok_or(Problem::NoRows)?;

        if unnamed(columns, names) > 0 {
            if let Some(layout) = Self::headerless(&samples[reading], columns) {
                return Ok((reading, layout));
            }
            if !columns.iter().any(|column| column.chosen.is_some() || is_named(column, names)) {
                return Err(no_header(columns, names).at(*line));
            }
        }
        let places = locate(columns, names).map_err(|problem| problem.at(*line))?;
        let width = filled(names).last().map_or(0, |last| last + 1);
        let sample = &samples[reading];
        let title = sample.iter().take_while(|(above, _)| above < line).cloned().collect();
        let layout =
            Self { header_line: Some(*line), places, names: names[..width].to_vec(), title };
        match layout.title.iter().find(|row| layout.looks_like_data(row, sample)) {
            Some(&(line, _)) => Err(Problem::DataAboveHeader { header: layout.names }.at(line)),
            None => Ok((reading, layout)),
        }
    }

    /// Whether a row has an item, and a class that another row has too. Export details, such as
    /// `Date,2024-03-01`, fill the same cells but do not repeat.
    fn looks_like_data(&self, (line, cells): &(u64, Vec<String>), sample: &Sample) -> bool {
        let [Some(item), Some(class), ..] = self.places[..] else { return false };
        [item, class].iter().all(|&at| cells.get(at).is_some_and(|cell| !cell.is_empty()))
            && sample.iter().any(|(other, row)| other != line && row.get(class) == cells.get(class))
    }

    /// `unit` is what the file's rows are called.
    pub fn title_note(&self, unit: &str) -> Option<Note> {
        let rows = Examples::of(&self.title, |(line, cells)| {
            format!("{} ({unit} {line})", quoted_list(filled(cells).map(|at| &cells[at])))
        });
        (rows.count() > 0).then_some(Note::Title(rows))
    }

    /// Two columns need no header when the data shows which is the class, by having fewer distinct
    /// values, and that the first row is data, because its class comes again.
    fn headerless(sample: &Sample, columns: &[Column<'_>]) -> Option<Self> {
        let ((_, first), rest) = sample.split_first()?;
        let [left, right] = filled(first).collect::<Vec<_>>()[..] else { return None };
        let has_two_columns = |cells: &[String]| {
            cells.len() > left && filled(cells).all(|at| at == left || at == right)
        };
        if columns.iter().any(|column| column.chosen.is_some())
            || !rest.iter().all(|(_, cells)| has_two_columns(cells))
        {
            return None;
        }
        let distinct =
            |at: usize| sample.iter().map(|(_, cells)| cells.get(at)).collect::<HashSet<_>>().len();
        let (item, class) = match distinct(left).cmp(&distinct(right)) {
            Ordering::Greater => (left, right),
            Ordering::Less => (right, left),
            Ordering::Equal => return None,
        };
        let mut places = vec![Some(item), Some(class)];
        places.resize(columns.len(), None);
        let names = vec![String::new(); right + 1];
        let layout = Self { header_line: None, places, names, title: Sample::new() };
        rest.iter().any(|(_, cells)| cells.get(class) == first.get(class)).then_some(layout)
    }

    /// Whether a row is data: neither empty, nor the header or above it, nor the header again, as
    /// joining files leaves it. A header with other names or in another order is an error.
    pub fn is_data(
        &self,
        line: u64,
        cells: &[impl AsRef<str>],
        columns: &[Column<'_>],
    ) -> Result<bool, Fault> {
        if self.header_line.is_some_and(|header| line <= header) || super::is_empty_row(cells) {
            return Ok(false);
        }
        if !is_header(columns, cells) {
            return Ok(true);
        }
        let found: Vec<_> = cells.iter().map(|cell| trim(cell.as_ref()).to_owned()).collect();
        let repeats_name =
            |&at: &usize| found.get(at).is_some_and(|name| are_one_name(name, &self.names[at]));
        if self.places.iter().flatten().all(repeats_name) {
            Ok(false)
        } else if columns[0].cells == Cells::Logged {
            Ok(true)
        } else {
            Err(Problem::SecondHeader { found }.at(line))
        }
    }
}

/// Whether one of the first rows names every required column.
pub(super) fn has_header(sample: &Sample, columns: &[Column<'_>]) -> bool {
    sample.iter().take(TITLE_ROWS + 1).any(|(_, cells)| is_header(columns, cells))
}

fn is_header(columns: &[Column<'_>], cells: &[impl AsRef<str>]) -> bool {
    columns.iter().all(|column| !column.is_required() || is_named(column, cells))
}

/// Adds a row to `sample` unless it is empty.
pub(super) fn add_row(sample: &mut Sample, line: u64, cells: &[impl AsRef<str>]) {
    if !super::is_empty_row(cells) {
        sample.push((line, cells.iter().map(|cell| trim(cell.as_ref()).to_owned()).collect()));
    }
}

fn filled(cells: &[String]) -> impl Iterator<Item = usize> {
    (0..cells.len()).filter(|&at| !cells[at].is_empty())
}

fn is_named(column: &Column<'_>, cells: &[impl AsRef<str>]) -> bool {
    let could_be_name = |cell: &str| column.chosen.is_some() || cell.len() <= LONGEST_NAME_BYTES;
    cells
        .iter()
        .map(|cell| trim(cell.as_ref()))
        .any(|cell| could_be_name(cell) && column.answers_to(cell))
}

/// How many required columns `cells` does not name.
fn unnamed(columns: &[Column<'_>], cells: &[String]) -> usize {
    columns.iter().filter(|column| column.is_required() && !is_named(column, cells)).count()
}

fn no_header(columns: &[Column<'_>], found: &[String]) -> Problem {
    let (item, class) = (&columns[0], &columns[1]);
    let mut fix =
        format!("add one that names the columns \"{}\" and \"{}\"", item.role(), class.role());
    if let (Some(item_flag), Some(class_flag)) = (item.flag, class.flag) {
        fix += &format!(", or give your own names with {item_flag} and {class_flag}");
    }
    Problem::NoHeader { found: found.to_vec(), fix }
}
