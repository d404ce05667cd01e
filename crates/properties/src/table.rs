//! Labelled queries, lexicons, rules and taxonomies. The input is a table in any form.

use std::path::Path;

use intent_data::{ReadOptions, audit, read_labelled, read_lexicon, read_rules, read_taxonomy};

use crate::file::read_however_saved;

pub fn check(input: &[u8]) {
    check_labelled(input);
    let terms = read_however_saved(input, |path| Ok(read_lexicon(path)?.value));
    let parents = read_however_saved(input, |path| Ok(read_taxonomy(path)?.value));
    let rules = read_however_saved(input, |path| Ok(read_rules(path)?.value));
    let rules = rules.into_iter().flatten().map(|rule| (rule.pattern, rule.label));
    for (item, class) in rules.chain(terms.into_iter().flatten()).chain(parents.unwrap_or_default())
    {
        check_cell(&item);
        check_cell(&class);
    }
}

pub(crate) fn check_labelled(input: &[u8]) {
    let reader = |path: &Path| read_labelled(&[path.into()], &ReadOptions::default());
    let Some(data) = read_however_saved(input, reader) else { return };
    assert!(!data.is_empty());
    data.iter().for_each(|row| check_cell(row.text));
    data.label_names().iter().for_each(|label| check_cell(label));
    for finding in audit(&data).iter().map(ToString::to_string) {
        assert!(!finding.contains(char::is_control), "{finding:?}");
    }
}

/// A cell is filled, trimmed and on one line, whatever form it came from.
fn check_cell(cell: &str) {
    assert!(!cell.is_empty() && cell == cell.trim(), "{cell:?}");
    assert!(!cell.contains(['\t', '\n', '\r']), "{cell:?}");
}
