//! Excel workbooks (xlsx), streamed a row at a time from the one sheet that holds the table.

use std::borrow::Cow;
use std::io::Cursor;
use std::ops::ControlFlow;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::header::{self, Layout, SAMPLE_ROWS, Sample};
use super::{Column, Sink};
use crate::error::{Fault, Problem};
use crate::excerpt::quoted;
use crate::location::Source;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// Excel's limit. A cell beyond it means damage, and must not size a row.
const MAX_COLUMNS: usize = 16_384;

/// Adds the name of the sheet to `source` once it is known.
pub(super) fn read(
    bytes: Vec<u8>,
    sheet: Option<&str>,
    source: &mut Source,
    sink: &mut Sink<'_>,
) -> Result<(), Fault> {
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheet = match sheet {
        Some(name) => named_sheet(&workbook, name)?,
        None => sheet_with_table(&mut workbook, sink.columns)?,
    };
    source.name += &format!(", sheet {}", quoted(&sheet));
    let (_, layout) = Layout::find(&[sample(&mut workbook, &sheet)?], sink.columns)?;

    for_each_row(&mut workbook, &sheet, |number, row| {
        if layout.is_data(number, row) {
            let pick = |(column, place): (&Column<'_>, &Option<usize>)| match place
                .and_then(|at| row.get(at))
            {
                Some(Cell::Text(text)) => Ok(Cow::Borrowed(&**text)),
                Some(Cell::Other(kind)) => Err(column.not_text(kind).at(number)),
                None => Ok(Cow::default()),
            };
            let cells: Result<Vec<_>, _> =
                sink.columns.iter().zip(&layout.places).map(pick).collect();
            sink.push(number, &cells?)?;
        }
        Ok(ControlFlow::Continue(()))
    })
}

fn named_sheet(workbook: &Workbook, name: &str) -> Result<String, Problem> {
    let found = workbook.sheet_names();
    let sheet = found
        .iter()
        .find(|sheet| sheet.trim().to_lowercase() == name.trim().to_lowercase())
        .cloned();
    sheet.ok_or_else(|| Problem::MissingSheet { name: name.to_owned(), found })
}

/// The one visible sheet with the wanted header; failing that, the one with anything in it.
fn sheet_with_table(workbook: &mut Workbook, columns: &[Column<'_>]) -> Result<String, Fault> {
    let (mut with_header, mut with_rows) = (Vec::new(), Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let sample = sample(workbook, &sheet.name)?;
            if header::has_header(&sample, columns) {
                with_header.push(sheet.name);
            } else if !sample.is_empty() {
                with_rows.push(sheet.name);
            }
        }
    }
    let mut found = if with_header.is_empty() { with_rows } else { with_header };
    if found.len() > 1 {
        let has_flags = columns.iter().any(|column| column.flag.is_some());
        let fix = if has_flags {
            "choose one with --sheet"
        } else {
            "save the right one as a file of its own"
        };
        return Err(Problem::AmbiguousSheet { found, fix }.into());
    }
    Ok(found.pop().ok_or(Problem::NoRows)?)
}

fn sample(workbook: &mut Workbook, sheet: &str) -> Result<Sample, Fault> {
    let mut sample = Sample::new();
    for_each_row(workbook, sheet, |number, row| {
        header::add_row(&mut sample, number, row);
        Ok(if sample.len() < SAMPLE_ROWS {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    })?;
    Ok(sample)
}

/// Visits each row that has cells, with its number as Excel shows it.
fn for_each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut(u64, &[Cell<'_>]) -> Result<ControlFlow<()>, Fault>,
) -> Result<(), Fault> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut number, mut row) = (1, Vec::new());
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (row_index, column) = cell.get_position();
        let (cell_row, column) = (u64::from(row_index) + 1, column as usize);
        if cell_row != number {
            if visit(number, &row)?.is_break() {
                return Ok(());
            }
            row.clear();
            number = cell_row;
        }
        if column >= MAX_COLUMNS {
            return Err(damaged(XlsxError::Unexpected("a cell beyond the last column")).at(number));
        }
        if row.len() <= column {
            row.resize_with(column + 1, || Cell::Text(Cow::default()));
        }
        row[column] = Cell::from(cell.get_value());
    }
    visit(number, &row).map(drop)
}

enum Cell<'a> {
    Text(Cow<'a, str>),
    /// What Excel made of the typed text, which is lost: `3-4` becomes a date, `=x` an error.
    Other(&'static str),
}

impl<'a> From<&DataRef<'a>> for Cell<'a> {
    fn from(value: &DataRef<'a>) -> Self {
        Self::Text(match value {
            DataRef::Empty => Cow::default(),
            DataRef::SharedString(text) => Cow::Borrowed(*text),
            DataRef::String(text) => text.clone().into(),
            DataRef::Int(number) => number.to_string().into(),
            DataRef::Float(number) => number.to_string().into(),
            DataRef::Bool(truth) => truth.to_string().into(),
            DataRef::Error(_) => return Self::Other("a formula's error"),
            DataRef::DateTime(_) | DataRef::DateTimeIso(_) | DataRef::DurationIso(_) => {
                return Self::Other("a date or time");
            }
        })
    }
}

impl AsRef<str> for Cell<'_> {
    fn as_ref(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Other(kind) => kind,
        }
    }
}

fn damaged(error: XlsxError) -> Problem {
    Problem::Damaged { form: "an .xlsx workbook", cause: error.to_string() }
}
