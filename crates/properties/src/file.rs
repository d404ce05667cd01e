//! Gives bytes to a reader that takes a path.

use std::fmt::Debug;
use std::io::Write;
use std::path::Path;

use intent_data::DataError;
use tempfile::NamedTempFile;

/// A screenful. Messages quote only the start of a user's text.
const LONGEST_MESSAGE: usize = 8000;

/// `None` if the file is refused, which must be in a short, printable message that names it.
pub fn read<T>(content: &[u8], reader: impl FnOnce(&Path) -> Result<T, DataError>) -> Option<T> {
    // Only a log is told from plain lines by its name. Every table's form goes by its content.
    let mut file = NamedTempFile::with_suffix(".csv").unwrap();
    file.write_all(content).unwrap();
    let check_refusal = |error: DataError| {
        let message = error.to_string();
        assert!(message.starts_with(file.path().to_str().unwrap()), "{message:?}");
        assert!(message.len() < LONGEST_MESSAGE, "{message:?}");
        assert!(!message.contains(char::is_control), "{message:?}");
    };
    reader(file.path()).map_err(check_refusal).ok()
}

/// As [`read`]. Plain text must also give the same when it is saved as Windows would save it.
pub fn read_however_saved<T: PartialEq + Debug>(
    content: &[u8],
    reader: impl Fn(&Path) -> Result<T, DataError>,
) -> Option<T> {
    let value = read(content, &reader)?;
    let is_odd = |c: char| c == '\u{feff}' || (c.is_control() && !matches!(c, '\t' | '\n'));
    if let Ok(text) = str::from_utf8(content)
        && !text.contains(is_odd)
    {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(read(&utf16, &reader).as_ref(), Some(&value), "as UTF-16 with CRLF");
    }
    Some(value)
}
