//! Removes the differences that a form, an editor or an operating system makes to a cell.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

use super::Cells;

/// Trims white space, NUL padding, and the byte-order marks that joining files leaves behind.
pub(super) fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}'))
}

pub(super) fn is_empty_row(cells: &[impl AsRef<str>]) -> bool {
    cells.iter().all(|cell| trim(cell.as_ref()).is_empty())
}

/// Trims a cell and puts it on one line. Names are also composed (NFC): they are compared as they
/// stand, and nobody can see that macOS stored an accent as a character of its own.
pub(super) fn tidy(cell: &str, holds: Cells) -> Cow<'_, str> {
    let cell = on_one_line(trim(cell));
    if holds == Cells::Text || cell.is_ascii() {
        return cell;
    }
    ComposingNormalizerBorrowed::new_nfc().normalize(&cell).into_owned().into()
}

/// Makes a space of each run of tabs and line breaks, which not every form can hold.
fn on_one_line(cell: &str) -> Cow<'_, str> {
    if !cell.bytes().any(|byte| matches!(byte, b'\t' | b'\n' | b'\r')) {
        return cell.into();
    }
    let parts: Vec<_> = cell.split(['\t', '\n', '\r']).filter(|part| !part.is_empty()).collect();
    parts.join(" ").into()
}
