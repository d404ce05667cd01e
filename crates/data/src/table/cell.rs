//! Removes the differences that a form, an editor or an operating system makes to a cell.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;
use intent_text::normalise;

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
    if cell.chars().all(is_invisible) {
        return Cow::default();
    }
    let cell = on_one_line(match holds {
        Cells::Name | Cells::Optional | Cells::Detail => canonical_name(trim(cell)),
        Cells::Text | Cells::Logged | Cells::Names => trim(cell),
    });
    if matches!(holds, Cells::Text | Cells::Logged) || cell.is_ascii() {
        return cell;
    }
    ComposingNormalizerBorrowed::new_nfc().normalize(&cell).into_owned().into()
}

/// One spelling for a whole number or a truth value, which each writer prints in its own way.
/// Other digits are left alone, since `1.10` and `1.1` may be different sections.
pub(crate) fn canonical_name(name: &str) -> &str {
    match name {
        "True" | "TRUE" => "true",
        "False" | "FALSE" => "false",
        _ => name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(name),
    }
}

/// Whether a model would see nothing of `c`.
fn is_invisible(c: char) -> bool {
    !c.is_ascii_graphic() && normalise(c.encode_utf8(&mut [0; 4])).is_empty()
}

/// Makes a space of each run of tabs and line breaks, which not every form can hold.
fn on_one_line(cell: &str) -> Cow<'_, str> {
    if !cell.bytes().any(|byte| matches!(byte, b'\t' | b'\n' | b'\r')) {
        return cell.into();
    }
    let parts: Vec<_> = cell.split(['\t', '\n', '\r']).filter(|part| !part.is_empty()).collect();
    parts.join(" ").into()
}
