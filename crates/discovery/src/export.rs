//! Clusters as a table for a person to name, which `intent train` then reads as it is.

use std::path::Path;

use intent_data::{CLUSTER_COLUMN, NAME_ALL_COLUMN};
use rust_xlsxwriter::{Color, Format, FormatBorder, Workbook};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Clustering, DiscoveryError};

/// The name and width of each column of text. The count follows them.
const COLUMNS: [(&str, u16); 4] =
    [("query", 60), ("label", 22), (NAME_ALL_COLUMN, 22), (CLUSTER_COLUMN, 40)];
const COUNT_COLUMN: &str = "count";
const NAME_ALL: u16 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportForm {
    Workbook,
    JsonLines,
}

impl ExportForm {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "xlsx" => Some(Self::Workbook),
            "jsonl" => Some(Self::JsonLines),
            _ => None,
        }
    }
}

struct Row<'a> {
    cells: [&'a str; COLUMNS.len()],
    count: u64,
    starts_cluster: bool,
}

impl Clustering<'_> {
    /// The file's contents, with each cluster's `most_rows` most typical queries.
    pub fn export(&self, form: ExportForm, most_rows: usize) -> Result<Vec<u8>, DiscoveryError> {
        let numbered = self.clusters.iter().zip(1..);
        let names = numbered.map(|(cluster, number)| format!("{number}: {}", cluster.name()));
        let names = Vec::from_iter(names);
        let rows = self.clusters.iter().zip(&names).flat_map(|(cluster, name)| {
            let members = cluster.queries.iter().zip(&cluster.counts).enumerate();
            members.take(most_rows).map(move |(place, (query, &count))| Row {
                cells: [query, "", "", name],
                count,
                starts_cluster: place == 0,
            })
        });
        match form {
            ExportForm::Workbook => workbook(rows),
            ExportForm::JsonLines => Ok(rows.flat_map(|row| json_line(&row)).collect()),
        }
    }
}

/// Every cell but the count is stored and formatted as text, so `=2+2` and `3-4` stay as they are,
/// even once edited.
fn workbook<'a>(rows: impl Iterator<Item = Row<'a>>) -> Result<Vec<u8>, DiscoveryError> {
    let text = Format::new().set_num_format("@");
    let heading = text.clone().set_bold();
    let first = text.clone().set_border_top(FormatBorder::Thin);
    let to_fill = first.clone().set_background_color(Color::RGB(0xFF_F4_C2));

    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Clusters")?.set_freeze_panes(1, 0)?;
    let count_column = COLUMNS.len() as u16;
    for (column, (name, width)) in (0..).zip(COLUMNS.into_iter().chain([(COUNT_COLUMN, 10)])) {
        sheet
            .set_column_width(column, width)?
            .write_string_with_format(0, column, name, &heading)?;
    }
    let mut number = 0;
    for row in rows {
        number += 1;
        for (column, cell) in (0..).zip(row.cells) {
            let format = match (row.starts_cluster, column) {
                (true, NAME_ALL) => &to_fill,
                (true, _) => &first,
                (false, _) => &text,
            };
            sheet.write_string_with_format(number, column, cell, format)?;
        }
        sheet.write_number(number, count_column, row.count as f64)?;
    }
    sheet.autofilter(0, 0, number, count_column)?;
    Ok(workbook.save_to_buffer()?)
}

fn json_line(row: &Row<'_>) -> Vec<u8> {
    let mut line = serde_json::to_vec(row).expect("a row is strings and a number");
    line.push(b'\n');
    line
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        for ((name, _), cell) in COLUMNS.iter().zip(self.cells) {
            object.serialize_entry(name, cell)?;
        }
        object.serialize_entry(COUNT_COLUMN, &self.count)?;
        object.end()
    }
}
