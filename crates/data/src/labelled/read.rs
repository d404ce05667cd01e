//! Reads labelled queries from tables.

use std::path::PathBuf;

use serde_json::Value;

use super::exported::{CLUSTER, ExportedRows, NAME_ALL};
use super::queries::{Builder, LabelledQueries};
use crate::error::{DataError, Problem};
use crate::table::{self, Cells, Column, LIST_SEPARATOR, canonical_name};

pub(crate) const TEXT: Column<'_> = Column::new(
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
pub(crate) const LABEL: Column<'_> = Column::new(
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
/// Rows with no label or several are kept as they are, for [`crate::label_mode`] to judge. The
/// exception is an exported cluster's row that nobody has named, which is left out.
pub fn read_labelled(
    paths: &[PathBuf],
    options: &ReadOptions,
) -> Result<LabelledQueries, DataError> {
    let columns = [
        TEXT.with_flag("--text-column", options.text_column.as_deref()),
        LABEL.with_flag("--label-column", options.label_column.as_deref()),
        CLUSTER,
        NAME_ALL,
    ];
    let mut builder = Builder::default();
    for path in paths {
        let (mut exported, mut rows) = (ExportedRows::default(), builder.len());
        let add_row = |line, [text, labels, cluster, name]: [&str; 4]| {
            rows += 1;
            if rows > Builder::MAX_ROWS {
                return Err(Problem::TooManyRows(Builder::MAX_ROWS));
            }
            if !cluster.is_empty() {
                return exported.push(line, text, labels, cluster, name);
            }
            if !has_no_label(name) {
                return Err(Problem::NameWithoutCluster);
            }
            push(&mut builder, text, labels, line);
            Ok(())
        };
        let (source, mut notes) = table::read(path, &columns, options.sheet.as_deref(), add_row)?;
        notes.extend(exported.drain(|line, text, labels| push(&mut builder, text, labels, line)));
        builder.end_source(source, notes);
    }
    Ok(builder.finish())
}

fn push(builder: &mut Builder, text: &str, labels: &str, line: u64) {
    builder.push(text, names(printed_list(labels).as_deref().unwrap_or(labels)), line);
}

fn names(list: &str) -> impl Iterator<Item = &str> {
    let names = list.split(LIST_SEPARATOR).map(|label| canonical_name(label.trim()));
    names.filter(|label| !label.is_empty())
}

pub(super) fn has_no_label(labels: &str) -> bool {
    names(printed_list(labels).as_deref().unwrap_or(labels)).next().is_none()
}

/// Joins the items of a list that was printed into a cell: `["a", "b"]` or `[1, 2]` by JSON,
/// `['a', 'b']` by pandas or `['a' 'b']` by NumPy. Anything else, such as `[EU]`, is not a list.
fn printed_list(cell: &str) -> Option<String> {
    let inside = cell.strip_prefix('[')?.strip_suffix(']')?;
    let items = json_items(cell).or_else(|| quoted_items(inside))?;
    Some(items.join(LIST_SEPARATOR))
}

fn json_items(list: &str) -> Option<Vec<String>> {
    let spell = |item| match item {
        Value::String(name) => Some(name),
        Value::Null => Some(String::new()),
        Value::Number(_) | Value::Bool(_) => Some(item.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    };
    serde_json::from_str::<Vec<Value>>(list).ok()?.into_iter().map(spell).collect()
}

fn quoted_items(inside: &str) -> Option<Vec<String>> {
    let mut items = Vec::new();
    let mut rest = inside.trim_start();
    while let Some(quote) = rest.chars().next() {
        let (item, after) = rest.strip_prefix(['\'', '"'])?.split_once(quote)?;
        items.push(item.to_owned());
        rest = after.trim_start_matches([',', ' ']);
    }
    Some(items)
}
