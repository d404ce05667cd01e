//! Parquet files. Only the wanted columns are decoded.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::page::Page;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::columns::locate;
use super::{Cells, Column, LIST_SEPARATOR, Sink, is_empty_row, trim};
use crate::error::{Fault, Problem};

pub(super) fn read(bytes: Vec<u8>, sink: &mut Sink<'_>) -> Result<(), Fault> {
    let file = guarded(|| SerializedFileReader::new(Bytes::from(bytes)))?;
    check_compression(&file)?;
    check_dictionaries(&file)?;
    let schema = file.metadata().file_metadata().schema();
    let names: Vec<_> = schema.get_fields().iter().map(|field| field.name().to_owned()).collect();
    let places = locate(sink.columns, &names)?;

    let mut wanted: Vec<_> = places.iter().flatten().copied().collect();
    wanted.sort_unstable();
    wanted.dedup();
    let fields = wanted.iter().map(|&at| schema.get_fields()[at].clone()).collect();
    let mut rows = guarded(|| {
        let projection = Type::group_type_builder(schema.name()).with_fields(fields).build()?;
        file.get_row_iter(Some(projection))
    })?;

    // Advanced only as far as a row whose wanted cells are empty, which most files never have.
    let mut whole_rows = None;
    let mut is_wholly_empty = |number| {
        let row = guarded(|| {
            let rows = match &mut whole_rows {
                Some(rows) => rows,
                None => whole_rows.insert((1..).zip(file.get_row_iter(None)?)),
            };
            rows.find(|&(at, _)| at == number).map(|(_, row)| row).transpose()
        });
        matches!(row, Ok(Some(row)) if row.get_column_iter().all(|(_, field)| is_empty(field)))
    };

    let mut number = 0;
    while let Some(row) = guarded(|| rows.next().transpose())? {
        number += 1;
        let pick = |(column, place): (&Column<'_>, &Option<usize>)| {
            let field =
                place.and_then(|at| row.get_column_iter().find(|(name, _)| **name == names[at]));
            field.map_or(Ok(Cow::default()), |(_, field)| cell(field, column))
        };
        let cells: Result<Vec<_>, _> = sink.columns.iter().zip(&places).map(pick).collect();
        let cells = cells.map_err(|problem| problem.at(number))?;
        if !(is_empty_row(&cells) && is_wholly_empty(number)) {
            sink.push(number, &cells)?;
        }
    }
    Ok(())
}

fn check_compression(file: &impl FileReader) -> Result<(), Problem> {
    let mut chunks = file.metadata().row_groups().iter().flat_map(|group| group.columns());
    if chunks.any(|chunk| matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO))
    {
        let form = "Parquet compressed with Brotli or LZO";
        return Err(Problem::UnsupportedForm {
            form,
            fix: "save it with snappy, zstd, gzip or LZ4",
        });
    }
    Ok(())
}

/// The library sets aside room for as many entries as a dictionary claims, which can be 64 GiB.
fn check_dictionaries(file: &impl FileReader) -> Result<(), Problem> {
    for (group, metadata) in file.metadata().row_groups().iter().enumerate() {
        for column in 0..metadata.num_columns() {
            let first_page = guarded(|| {
                file.get_row_group(group)?.get_column_page_reader(column)?.get_next_page()
            });
            // Other damage matters only if the column is read.
            if let Ok(Some(Page::DictionaryPage { buf, num_values, .. })) = first_page
                && num_values as usize / 8 > buf.len()
            {
                let cause = "a dictionary claims more entries than it has bits".to_owned();
                return Err(Problem::Damaged { form: "Parquet", cause });
            }
        }
    }
    Ok(())
}

fn is_empty(field: &Field) -> bool {
    match field {
        Field::Null => true,
        Field::Str(text) => trim(text).is_empty(),
        Field::Float(number) => number.is_nan(),
        Field::Double(number) => number.is_nan(),
        _ => false,
    }
}

/// The library's row reader panics on some damaged pages, and on types that it does not know.
fn guarded<T>(decode: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Problem> {
    let cause = match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "a column cannot be decoded".to_owned(),
    };
    Err(Problem::Damaged { form: "Parquet", cause })
}

fn cell<'f>(field: &'f Field, column: &Column<'_>) -> Result<Cow<'f, str>, Problem> {
    Ok(match field {
        Field::Null => Cow::default(),
        Field::Str(text) => text.into(),
        Field::Bytes(bytes) => str::from_utf8(bytes.data()).map_err(|_| Problem::NotUtf8)?.into(),
        // NaN is how pandas marks a missing number.
        Field::Float(number) if number.is_nan() => Cow::default(),
        Field::Double(number) if number.is_nan() => Cow::default(),
        Field::Float(number) => number.to_string().into(),
        Field::Double(number) => number.to_string().into(),
        Field::Decimal(_) => field.to_string().trim_end_matches('.').to_owned().into(),
        Field::Bool(_)
        | Field::Byte(_)
        | Field::Short(_)
        | Field::Int(_)
        | Field::Long(_)
        | Field::UByte(_)
        | Field::UShort(_)
        | Field::UInt(_)
        | Field::ULong(_)
        | Field::Float16(_) => field.to_string().into(),
        Field::ListInternal(list) if column.takes_lists() => {
            let items: Result<Vec<_>, _> =
                list.elements().iter().map(|item| cell(item, column)).collect();
            items?.join(LIST_SEPARATOR).into()
        }
        Field::ListInternal(_) => column.not_text("a list")?,
        Field::Group(_) | Field::MapInternal(_) => column.not_text("a nested record")?,
        Field::Date(_) | Field::TimestampMillis(_) | Field::TimestampMicros(_)
            if column.cells == Cells::Detail =>
        {
            field.to_string().into()
        }
        Field::Date(_)
        | Field::TimeMillis(_)
        | Field::TimeMicros(_)
        | Field::TimestampMillis(_)
        | Field::TimestampMicros(_) => column.not_text("a date or time")?,
    })
}
