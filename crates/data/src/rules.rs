//! Reads rules: patterns and the labels that they point to.

use std::path::Path;

use crate::error::{DataError, Problem};
use crate::note::Noted;
use crate::table::{self, Cells, Column};

const COLUMNS: [Column<'_>; 3] = [
    Column::new(&["pattern", "regex", "regexp", "rule", "expression", "规则"], Cells::Text),
    Column::new(&["label", "intent", "category", "class", "意图", "标签"], Cells::Name),
    Column::new(&["force", "forced"], Cells::Optional),
];

/// One rule, as written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleRow {
    /// A regular expression, not yet checked.
    pub pattern: String,
    pub label: String,
    /// Whether a match decides the answer.
    pub force: bool,
    /// For messages about the pattern or the label.
    pub line: u64,
}

/// Reads the rules in the file's order.
pub fn read_rules(path: &Path) -> Result<Noted<Vec<RuleRow>>, DataError> {
    let mut rules = Vec::new();
    let findings = table::read_noting(path, &COLUMNS, |line, [pattern, label, force]| {
        let force = match force.to_lowercase().as_str() {
            "yes" | "y" | "true" | "1" => true,
            "no" | "n" | "false" | "0" | "" => false,
            _ => return Err(Problem::NotYesOrNo(force.to_owned())),
        };
        rules.push(RuleRow { pattern: pattern.to_owned(), label: label.to_owned(), force, line });
        Ok(())
    })?;
    Ok(Noted { value: rules, findings })
}
