//! Reads a lexicon: terms and their entity types.

use std::path::Path;

use crate::error::DataError;
use crate::note::Noted;
use crate::table::{self, Cells, Column};

const COLUMNS: [Column<'_>; 2] = [
    Column::new(
        &[
            "term", "word", "phrase", "name", "text", "value", "entity", "keyword", "词", "词语",
            "实体",
        ],
        Cells::Text,
    ),
    Column::new(
        &["type", "entitytype", "tag", "label", "category", "class", "kind", "类型", "类别"],
        Cells::Name,
    ),
];

/// Reads each term with its type, in the file's order. A term may come again with another type.
pub fn read_lexicon(path: &Path) -> Result<Noted<Vec<(String, String)>>, DataError> {
    let mut entries = Vec::new();
    let findings = table::read_noting(path, &COLUMNS, |_, [term, entity_type]| {
        entries.push((term.to_owned(), entity_type.to_owned()));
        Ok(())
    })?;
    Ok(Noted { value: entries, findings })
}
