//! fastText's form: a query a line, with its labels among the words as `__label__name`.

use super::{LIST_SEPARATOR, Sink, trim};
use crate::error::Fault;

const PREFIX: &str = "__label__";

/// The first lines may be queries that have no label.
const SAMPLE_LINES: usize = 100;

pub(super) fn recognises(text: &str) -> bool {
    let mut words = text.lines().take(SAMPLE_LINES).flat_map(str::split_whitespace);
    words.any(|word| word.starts_with(PREFIX))
}

pub(super) fn read(text: &str, sink: &mut Sink<'_>) -> Result<(), Fault> {
    let (mut query, mut labels) = (String::new(), String::new());
    for (number, line) in (1..).zip(text.lines().map(trim)).filter(|(_, line)| !line.is_empty()) {
        query.clear();
        labels.clear();
        for word in line.split_inclusive(char::is_whitespace) {
            match word.strip_prefix(PREFIX) {
                Some(label) => labels.extend([label, LIST_SEPARATOR]),
                None => query.push_str(word),
            }
        }
        sink.push(number, &[query.as_str().into(), labels.as_str().into()])?;
    }
    Ok(())
}
