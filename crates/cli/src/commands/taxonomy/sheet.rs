//! A table that a person opens in a spreadsheet or an editor, and `intent train` reads back.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::output_path::cannot_write;
use crate::say::say;

/// Without it, Excel takes UTF-8 for the system's old encoding.
const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Sheet<'a, const COLUMNS: usize> {
    path: &'a Path,
    text: String,
    rows: usize,
}

/// Refuses a path that a sheet cannot be saved to.
pub fn check(path: &Path) -> Result<()> {
    let name = path.display();
    ensure!(separator(path).is_some(), "cannot tell the form of {name}; end it in .csv or .tsv");
    ensure!(!path.exists(), "{name} exists, and may hold edits; delete it or choose another name");
    Ok(())
}

impl<'a, const COLUMNS: usize> Sheet<'a, COLUMNS> {
    pub fn new(path: &'a Path, header: [&str; COLUMNS]) -> Self {
        let mut sheet = Self { path, text: BYTE_ORDER_MARK.into(), rows: 0 };
        sheet.row(header);
        Self { rows: 0, ..sheet }
    }

    pub fn row(&mut self, cells: [&str; COLUMNS]) {
        self.text += &cells.map(as_text).join(separator(self.path).unwrap_or(","));
        self.text.push('\n');
        self.rows += 1;
    }

    /// Never replaces a file. `rows_are` says what the rows are.
    pub fn save(self, rows_are: &str) -> Result<()> {
        File::create_new(self.path)
            .and_then(|mut file| file.write_all(self.text.as_bytes()))
            .with_context(|| cannot_write(self.path))?;
        say!("Wrote {}: {} {rows_are}.", self.path.display(), self.rows);
        Ok(())
    }
}

fn separator(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "csv" => Some(","),
        "tsv" => Some("\t"),
        _ => None,
    }
}

/// A space keeps a spreadsheet from running a cell as a formula, and readers trim it off again.
fn as_text(cell: &str) -> String {
    let cell = cell.replace(char::is_control, " ");
    let cell = if cell.starts_with(['=', '+', '-', '@']) { format!(" {cell}") } else { cell };
    if cell.contains(['"', ',']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}
