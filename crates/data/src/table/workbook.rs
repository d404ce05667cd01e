//! Excel workbooks (xlsx), streamed a row at a time from the one sheet that holds the table.

use std::borrow::Cow;
use std::io::Cursor;
use std::ops::ControlFlow;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::header::{self, Layout, SAMPLE_ROWS, Sample};
use super::{Cells, Column, Sink};
use crate::error::{Fault, Problem};
use crate::excerpt::quoted;
use crate::location::Source;
use crate::note::Note;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// Excel's limit. A cell beyond it means damage, and must not size a row.
const MAX_COLUMNS: usize = 16_384;

const DATE: &str = "a date or time";

/// Adds the name of the sheet to `source` once it is known.
pub(super) fn read(
    bytes: Vec<u8>,
    sheet: Option<&str>,
    source: &mut Source,
    sink: &mut Sink<'_>,
) -> Result<(), Fault> {
    let mut workbook = Workbook::new(Cursor::new(bytes))
        .map_err(|error| Problem::NotWorkbook { cause: error.to_string() })?;
    if workbook.sheet_names().is_empty() {
        return Err(Problem::NotWorkbook { cause: "it has no sheets".to_owned() }.into());
    }
    let sheet = match sheet {
        Some(name) => named_sheet(&workbook, name)?,
        None => sheet_with_table(&mut workbook, sink)?,
    };
    source.name += &format!(", sheet {}", quoted(&sheet));
    let (_, layout) = Layout::find(&[sample(&mut workbook, &sheet)?], sink.columns)?;
    sink.notes.extend(layout.title_note("row"));

    for_each_row(&mut workbook, &sheet, |number, row| {
        if layout.is_data(number, row, sink.columns)? {
            let pick = |(column, place): (&Column<'_>, &Option<usize>)| match place
                .and_then(|at| row.get(at))
            {
                Some(Cell::Text(text)) => Ok(Cow::Borrowed(&**text)),
                Some(Cell::Date(date)) if column.cells == Cells::Detail => Ok(date.into()),
                Some(Cell::Date(_)) => column.not_text(DATE),
                Some(Cell::Other(kind)) => column.not_text(kind),
                None => Ok(Cow::default()),
            };
            let cells: Result<Vec<_>, _> =
                sink.columns.iter().zip(&layout.places).map(pick).collect();
            sink.push(number, &cells.map_err(|problem| problem.at(number))?)?;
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

/// The one visible sheet with the wanted header; failing that, the one with anything in it. Notes
/// the other sheets that hold anything, hidden or not.
fn sheet_with_table(workbook: &mut Workbook, sink: &mut Sink<'_>) -> Result<String, Fault> {
    let columns = sink.columns;
    let (mut with_header, mut with_rows, mut unread) = (Vec::new(), Vec::new(), Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let sample = sample(workbook, &sheet.name)?;
        if sample.is_empty() {
            continue;
        }
        unread.push(sheet.name.clone());
        match sheet.visible {
            SheetVisible::Visible if header::has_header(&sample, columns) => {
                with_header.push(sheet.name);
            }
            SheetVisible::Visible => with_rows.push(sheet.name),
            SheetVisible::Hidden | SheetVisible::VeryHidden => {}
        }
    }
    let mut found = if with_header.is_empty() { with_rows } else { with_header };
    let has_flags = columns.iter().any(|column| column.flag.is_some());
    if found.len() > 1 {
        let fix = if has_flags {
            "choose one with --sheet"
        } else {
            "save the right one as a file of its own"
        };
        return Err(Problem::AmbiguousSheet { found, fix }.into());
    }
    let chosen = found.pop().ok_or(Problem::NoRows)?;
    unread.retain(|sheet| *sheet != chosen);
    if !unread.is_empty() {
        let fix = match has_flags {
            true => "choose another with --sheet",
            false => "to use another, save it as a file of its own",
        };
        sink.notes.push(Note::UnreadSheets { sheets: unread, fix });
    }
    Ok(chosen)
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
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        let (row_index, column) = cell.pos;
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
        row[column] = match cell.value {
            // Libraries store a text that starts with `=` as a formula, and do not calculate it.
            DataRef::Empty | DataRef::Int(0) | DataRef::Float(0.0) if cell.formula.is_some() => {
                Cell::Other("a formula whose result is missing or 0")
            }
            value => Cell::from(&value),
        };
    }
    visit(number, &row).map(drop)
}

enum Cell<'a> {
    Text(Cow<'a, str>),
    /// In ISO 8601.
    Date(String),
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
            DataRef::DateTime(time) => {
                let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
                let date = format!("{year}-{month:02}-{day:02}");
                return Self::Date(format!("{date}T{hour:02}:{minute:02}:{second:02}"));
            }
            DataRef::DateTimeIso(time) => return Self::Date(time.clone()),
            DataRef::DurationIso(_) => return Self::Other(DATE),
        })
    }
}

impl AsRef<str> for Cell<'_> {
    fn as_ref(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Date(_) => DATE,
            Self::Other(kind) => kind,
        }
    }
}

fn damaged(error: XlsxError) -> Problem {
    Problem::Damaged { form: "an .xlsx workbook", cause: error.to_string() }
}
