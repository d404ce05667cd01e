//! Reads labelled queries from tables.

use std::path::PathBuf;

use super::queries::{Builder, LabelledQueries, Origin};
use crate::error::DataError;
use crate::table::{self, Cells, Column, LIST_SEPARATOR};

const TEXT: Column<'_> = Column::new(
    &[
        "text",
        "query",
        "utterance",
        "question",
        "sentence",
        "queries",
        "utterances",
        "querytext",
        "searchquery",
        "searchterm",
        "文本",
        "查询",
        "问题",
    ],
    Cells::Text,
);
const LABEL: Column<'_> = Column::new(
    &[
        "label",
        "intent",
        "category",
        "class",
        "labels",
        "intents",
        "categories",
        "intentname",
        "标签",
        "意图",
        "类别",
    ],
    Cells::Names,
);

/// Where the data is in a file whose names are unusual or ambiguous.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// `--text-column`
    pub text_column: Option<String>,
    /// `--label-column`
    pub label_column: Option<String>,
    /// `--sheet`; files that are not workbooks ignore it.
    pub sheet: Option<String>,
}

/// Reads every row of every file, in order. `-` is standard input.
///
/// Rows with no label or several are kept as they are, for [`crate::settle_labels`] to judge.
pub fn read_labelled(
    paths: &[PathBuf],
    options: &ReadOptions,
) -> Result<LabelledQueries, DataError> {
    let columns = [
        TEXT.with_flag("--text-column", options.text_column.as_deref()),
        LABEL.with_flag("--label-column", options.label_column.as_deref()),
    ];
    let mut builder = Builder::default();
    let mut sources = Vec::new();
    for (source, path) in paths.iter().enumerate() {
        sources.push(table::read(
            path,
            &columns,
            options.sheet.as_deref(),
            |line, [text, labels]| {
                let list = printed_list(labels);
                let labels = list.as_deref().unwrap_or(labels).split(LIST_SEPARATOR);
                builder.push(
                    text,
                    labels.map(str::trim).filter(|label| !label.is_empty()),
                    Origin { source, line },
                );
                Ok(())
            },
        )?);
    }
    Ok(builder.finish(sources))
}

/// Joins the items of a list that was printed into a cell: `["a", "b"]` by JSON, `['a', 'b']` by
/// pandas, `['a' 'b']` by NumPy or `[a, b]` by DuckDB.
fn printed_list(cell: &str) -> Option<String> {
    let inside = cell.strip_prefix('[')?.strip_suffix(']')?;
    if let Ok(items) = serde_json::from_str::<Vec<String>>(cell) {
        return Some(items.join(LIST_SEPARATOR));
    }
    let mut items = Vec::new();
    let mut rest = inside.trim_start();
    while let Some(first) = rest.chars().next() {
        let (item, after) = match first {
            '\'' | '"' => rest[1..].split_once(first)?,
            _ => rest.split_once(',').unwrap_or((rest, "")),
        };
        items.push(item);
        rest = after.trim_start_matches([',', ' ']);
    }
    // "[EU] returns [old]" is one label.
    (!inside.contains(']')).then(|| items.join(LIST_SEPARATOR))
}
