//! Reads a taxonomy: the parent of each intent.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::{DataError, Problem};
use crate::note::Noted;
use crate::table::{self, Cells, Column};

const COLUMNS: [Column<'_>; 2] = [
    Column::new(
        &["intent", "label", "child", "subcategory", "subintent", "意图", "标签"],
        Cells::Name,
    ),
    Column::new(
        &[
            "parent",
            "domain",
            "category",
            "group",
            "scenario",
            "topic",
            "parentintent",
            "领域",
            "类别",
        ],
        Cells::Name,
    ),
];

/// Maps each intent to its one parent.
pub fn read_taxonomy(path: &Path) -> Result<Noted<BTreeMap<String, String>>, DataError> {
    let mut parents = BTreeMap::new();
    let findings = table::read_noting(path, &COLUMNS, |_, [intent, parent]| {
        match parents.insert(intent.to_owned(), parent.to_owned()) {
            Some(first) if first != parent => Err(Problem::TwoParents {
                intent: intent.to_owned(),
                first,
                second: parent.to_owned(),
            }),
            _ => Ok(()),
        }
    })?;
    Ok(Noted { value: parents, findings })
}

/// Maps each intent that was proposed in a mined taxonomy to the name that it now has there.
pub fn read_renamings(path: &Path) -> Result<Noted<BTreeMap<String, String>>, DataError> {
    // A row that a person added has nothing proposed.
    let columns = [COLUMNS[0], Column::new(&["proposed"], Cells::Names)];
    let mut names = BTreeMap::new();
    let findings = table::read_noting(path, &columns, |_, [intent, proposed]| {
        for proposed in proposed.split(table::LIST_SEPARATOR).map(str::trim) {
            if !proposed.is_empty()
                && let Some(first) = names.insert(proposed.to_owned(), intent.to_owned())
                && first != intent
            {
                let (proposed, second) = (proposed.to_owned(), intent.to_owned());
                return Err(Problem::TwoNames { proposed, first, second });
            }
        }
        Ok(())
    })?;
    Ok(Noted { value: names, findings })
}
