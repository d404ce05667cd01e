//! Reads named columns from a table in any form, recognised by content alone.
//!
//! Each form hands its rows to a [`Sink`], which tidies the cells in one way for all of them.

mod cell;
mod columns;
mod delimited;
mod fasttext;
mod header;
mod json;
mod parquet;
mod records;
mod sink;
mod workbook;

use std::path::Path;

pub(crate) use cell::canonical_name;
use cell::{is_empty_row, trim};
pub(crate) use columns::{Cells, Column};
use sink::{PIECE_BYTES, Sink, TidyRows};

use crate::error::{DataError, Fault, Problem};
use crate::input::{Input, ZIP_MAGIC};
use crate::labelled::audit::Finding;
use crate::location::Source;
use crate::note::Note;

const PARQUET_MAGIC: &[u8] = b"PAR1";
/// The high half of a header's length, and the start of the header.
const SAFETENSORS_MAGIC: &[u8] = b"\0\0\0\0{\"";

/// The first bytes of forms that are not read, with what each is and what to do about it.
const UNSUPPORTED_FORMS: [(&[u8], &str, &str); 5] = [
    (
        b"\xd0\xcf\x11\xe0",
        "an .xls workbook, or one with a password",
        "save it as .xlsx with no password",
    ),
    (b"ARROW1\0", "a Feather (Arrow) file", "save it as Parquet"),
    (b"BZh91AY&SY", "compressed with bzip2", "decompress it first"),
    (b"\xfd7zXZ\0", "compressed with xz", "decompress it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", "decompress it first"),
];

/// What joins several values in one cell.
pub(crate) const LIST_SEPARATOR: &str = "|";

/// Calls `visit` with the line and the cells of each row that is not empty, in the order of
/// `columns`. The first two columns are an item and its class, as a query and its label are.
pub(crate) fn read<const N: usize>(
    path: &Path,
    columns: &[Column<'_>; N],
    sheet: Option<&str>,
    visit: impl FnMut(u64, [&str; N]) -> Result<(), Problem>,
) -> Result<(Source, Vec<Note>), DataError> {
    read_with(path, columns, visit, |source, sink| read_any_form(path, sheet, source, sink))
}

/// As [`read`], for the `text` of a file that has been read already.
pub(crate) fn read_from_text<const N: usize>(
    path: &Path,
    text: &str,
    columns: &[Column<'_>; N],
    visit: impl FnMut(u64, [&str; N]) -> Result<(), Problem>,
) -> Result<(Source, Vec<Note>), DataError> {
    read_with(path, columns, visit, |_, sink| read_text(text, sink))
}

fn read_with<const N: usize>(
    path: &Path,
    columns: &[Column<'_>; N],
    mut visit: impl FnMut(u64, [&str; N]) -> Result<(), Problem>,
    read: impl FnOnce(&mut Source, &mut Sink<'_>) -> Result<(), Fault>,
) -> Result<(Source, Vec<Note>), DataError> {
    let mut source = Source::of(path);
    let mut visit = |line, cells: &mut dyn Iterator<Item = &str>| {
        visit(line, std::array::from_fn(|_| cells.next().unwrap_or_default()))
    };
    let mut sink = Sink::new(columns, &mut visit);
    match read(&mut source, &mut sink) {
        Ok(()) if sink.rows > 0 => Ok((source, sink.notes)),
        Ok(()) => Err(Fault::from(Problem::NoRows).within(&source)),
        Err(fault) => Err(fault.within(&source)),
    }
}

/// As [`read`], for a table whose rows need no location later. Returns what to warn of.
pub(crate) fn read_noting<const N: usize>(
    path: &Path,
    columns: &[Column<'_>; N],
    visit: impl FnMut(u64, [&str; N]) -> Result<(), Problem>,
) -> Result<Vec<Finding>, DataError> {
    read(path, columns, None, visit).map(findings)
}

pub(crate) fn findings((source, notes): (Source, Vec<Note>)) -> Vec<Finding> {
    notes.into_iter().map(|note| Finding::Reading { file: source.at(None), note }).collect()
}

fn read_any_form(
    path: &Path,
    sheet: Option<&str>,
    source: &mut Source,
    sink: &mut Sink<'_>,
) -> Result<(), Fault> {
    let input = Input::open(path)?;
    if input.head.starts_with(PARQUET_MAGIC) {
        source.unit = "row";
        parquet::read(input.into_bytes()?, sink)
    } else if input.head.starts_with(ZIP_MAGIC) {
        source.unit = "row";
        workbook::read(input.into_bytes()?, sheet, source, sink)
    } else if input.head.get(4..).is_some_and(|head| head.starts_with(SAFETENSORS_MAGIC)) {
        let fix = "check the order of the arguments with --help";
        Err(Problem::UnsupportedForm { form: "a model, and not a table", fix }.into())
    } else if let Some(&(_, form, fix)) =
        UNSUPPORTED_FORMS.iter().find(|(magic, ..)| input.head.starts_with(magic))
    {
        Err(Problem::UnsupportedForm { form, fix }.into())
    } else {
        read_text(without_code_fence(&input.into_text()?), sink)
    }
}

fn read_text(text: &str, sink: &mut Sink<'_>) -> Result<(), Fault> {
    if json::recognises(text) {
        return json::read(text, sink);
    }
    if !text.trim().contains('\n') && text.trim().contains('\r') {
        let form = "text whose lines end in CR alone";
        let fix = "save it with LF or CRLF line endings (in Excel, \"CSV UTF-8\")";
        return Err(Problem::UnsupportedForm { form, fix }.into());
    }
    let table = delimited::Table::find(text, sink.columns);
    let takes_labels = sink.columns[1].cells == Cells::Names;
    if takes_labels
        && !table.as_ref().is_ok_and(delimited::Table::has_header)
        && fasttext::recognises(text)
    {
        return fasttext::read(text, sink);
    }
    table?.read(sink)
}

/// Drops the Markdown fence around a table copied from a chat. Line numbers stay as they were.
fn without_code_fence(text: &str) -> &str {
    let fenced = text.strip_prefix("```").and_then(|rest| rest.trim_end().strip_suffix("```"));
    fenced.and_then(|inside| Some(&inside[inside.find('\n')?..])).unwrap_or(text)
}
