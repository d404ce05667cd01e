//! fastText's form: a query a line, with its labels among the words as `__label__name`.

use std::iter;

use super::{Column, LIST_SEPARATOR, PIECE_BYTES, Sink, TidyRows, trim};
use crate::error::Fault;
use crate::input::count_line_breaks;

const PREFIX: &str = "__label__";

/// The first lines may be queries that have no label.
const SAMPLE_LINES: usize = 100;

pub(super) fn recognises(text: &str) -> bool {
    let mut words = text.lines().take(SAMPLE_LINES).flat_map(str::split_whitespace);
    words.any(|word| word.starts_with(PREFIX))
}

pub(super) fn read(text: &str, sink: &mut Sink<'_>) -> Result<(), Fault> {
    let columns = sink.columns;
    sink.read_pieces(pieces(text), |piece, rows| read_piece(piece, columns, rows)).map(drop)
}

/// Runs of whole lines, each after the number of its first.
fn pieces(mut rest: &str) -> impl Iterator<Item = (u64, &str)> {
    let mut next_line = 1;
    iter::from_fn(move || {
        let line_break = rest.bytes().skip(PIECE_BYTES).position(|byte| byte == b'\n');
        let (piece, after) =
            rest.split_at(line_break.map_or(rest.len(), |at| PIECE_BYTES + at + 1));
        let line = next_line;
        (rest, next_line) = (after, line + count_line_breaks(piece.as_bytes()));
        (!piece.is_empty()).then_some((line, piece))
    })
}

fn read_piece(
    (first_line, text): (u64, &str),
    columns: &[Column<'_>],
    rows: &mut TidyRows,
) -> Result<(), Fault> {
    let (mut query, mut labels) = (String::new(), String::new());
    for (number, line) in
        (first_line..).zip(text.lines().map(trim)).filter(|(_, line)| !line.is_empty())
    {
        query.clear();
        labels.clear();
        for word in line.split_inclusive(char::is_whitespace) {
            match word.strip_prefix(PREFIX) {
                Some(label) => labels.extend([label, LIST_SEPARATOR]),
                None => query.push_str(word),
            }
        }
        let mut cells = vec![query.as_str().into(), labels.as_str().into()];
        cells.resize(columns.len(), "".into());
        rows.push(columns, number, &cells)?;
    }
    Ok(())
}
