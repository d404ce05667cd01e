//! The rows that `--export` wrote for a person to name. An empty label there means "not named",
//! and never "no intent".

use foldhash::HashMap;

use super::read::has_no_label;
use crate::error::Problem;
use crate::note::Note;
use crate::table::{Cells, Column};

/// Says which cluster a row is of, and so marks it as exported.
pub const CLUSTER_COLUMN: &str = "discovered_cluster";
/// A label here, on any one row, goes to every row of its cluster that has none of its own.
pub const NAME_ALL_COLUMN: &str = "name_all";

pub(super) const CLUSTER: Column<'_> = Column::new(&["discoveredcluster"], Cells::Detail);
pub(super) const NAME_ALL: Column<'_> = Column::new(&["nameall"], Cells::Detail);

/// Holds a file's rows back, since a cluster's name may be on its last.
#[derive(Default)]
pub(super) struct ExportedRows {
    rows: Vec<ExportedRow>,
    names: HashMap<String, String>,
}

struct ExportedRow {
    line: u64,
    text: String,
    labels: String,
    cluster: String,
}

impl ExportedRows {
    pub fn push(
        &mut self,
        line: u64,
        text: &str,
        labels: &str,
        cluster: &str,
        name: &str,
    ) -> Result<(), Problem> {
        if !has_no_label(name)
            && let Some(first) = self.names.insert(cluster.into(), name.into())
            && first != name
        {
            return Err(Problem::TwoClusterNames { first, second: name.into() });
        }
        let [text, labels, cluster] = [text, labels, cluster].map(String::from);
        self.rows.push(ExportedRow { line, text, labels, cluster });
        Ok(())
    }

    /// Gives `keep` the line, text and labels of each named row.
    pub fn drain(self, mut keep: impl FnMut(u64, &str, &str)) -> Option<Note> {
        let mut unnamed = 0;
        for row in &self.rows {
            let own = Some(&row.labels).filter(|labels| !has_no_label(labels));
            match own.or(self.names.get(&row.cluster)) {
                Some(labels) => keep(row.line, &row.text, labels),
                None => unnamed += 1,
            }
        }
        (unnamed > 0).then_some(Note::Unnamed(unnamed))
    }
}
