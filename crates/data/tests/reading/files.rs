//! Reads given bytes from a temporary file that has no extension.

use std::io::Write;
use std::path::Path;

use flate2::write::GzEncoder;
use intent_data::{DataError, Finding, LabelledQueries, ReadOptions, audit, read_labelled};

/// An error becomes its message, in which the file is called `FILE`.
pub fn read<T>(
    content: impl AsRef<[u8]>,
    reader: impl FnOnce(&Path) -> Result<T, DataError>,
) -> Result<T, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    reader(file.path())
        .map_err(|error| error.to_string().replace(file.path().to_str().unwrap(), "FILE"))
}

pub fn labelled_with(
    content: impl AsRef<[u8]>,
    options: &ReadOptions,
) -> Result<LabelledQueries, String> {
    read(content, |path| read_labelled(&[path.into()], options))
}

pub fn labelled(content: impl AsRef<[u8]>) -> Result<LabelledQueries, String> {
    labelled_with(content, &ReadOptions::default())
}

/// What the reader has to say of a file that it reads.
pub fn notes(content: impl AsRef<[u8]>) -> Vec<String> {
    let note = |finding| match finding {
        Finding::Reading { note, .. } => Some(note.to_string()),
        _ => None,
    };
    audit(&labelled(content).unwrap()).into_iter().filter_map(note).collect()
}

/// Expected rows, with several labels joined by `|`.
pub fn rows(rows: &[(&str, &str)]) -> LabelledQueries {
    LabelledQueries::from_rows(
        rows.iter().map(|(text, labels)| (text, labels.split_terminator('|'))),
    )
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T, String>, start: &str) {
    let message = result.unwrap_err();
    assert!(message.starts_with(start), "{message}");
}
