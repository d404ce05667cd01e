//! Where a row came from, in the words that messages use.

use std::fmt;
use std::path::Path;

/// A file, or one sheet of a workbook, as messages name it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub name: String,
    /// What positions count: "line", "row" or "word".
    pub unit: &'static str,
}

impl Source {
    pub fn of(path: &Path) -> Self {
        let name = if crate::input::is_standard_input(path) {
            "standard input".to_owned()
        } else {
            path.display().to_string()
        };
        Self { name, unit: "line" }
    }

    pub fn at(&self, position: Option<u64>) -> Location {
        Location { source: self.clone(), position }
    }
}

/// A file and, where one is meant, a line in it: `train.csv, line 12`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    source: Source,
    position: Option<u64>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Source { name, unit } = &self.source;
        match self.position {
            Some(position) => write!(f, "{name}, {unit} {position}"),
            None => f.write_str(name),
        }
    }
}
