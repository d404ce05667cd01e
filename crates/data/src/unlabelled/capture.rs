//! The files of `intentd --capture`, which the server may be writing and deleting meanwhile.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::de::IgnoredAny;

use crate::error::{DataError, Fault, Problem};
use crate::input::Input;
use crate::location::Source;
use crate::table::{self, Column};

pub(super) fn is_capture(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("capture-") && name.ends_with(".jsonl")
}

/// `path` is one file, or a folder of them.
pub(super) fn read<const N: usize>(
    path: &Path,
    columns: &[Column<'_>; N],
    mut visit: impl FnMut(u64, [&str; N]) -> Result<(), Problem>,
) -> Result<(), DataError> {
    let files = files_of(path).map_err(|fault| fault.within(&Source::of(path)))?;
    for file in &files {
        let bytes = match Input::open(file).and_then(Input::into_decoded_bytes) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && file != path => continue,
            bytes => bytes.map_err(Fault::from),
        };
        let text = bytes.and_then(whole_lines).map_err(|fault| fault.within(&Source::of(file)))?;
        if !text.trim().is_empty() {
            table::read_from_text(file, &text, columns, &mut visit)?;
        }
    }
    Ok(())
}

fn files_of(path: &Path) -> Result<Vec<PathBuf>, Fault> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| is_capture(file));
    files.sort();
    if files.is_empty() { Err(Problem::NoCaptures.into()) } else { Ok(files) }
}

/// Drops a last line that is half written, which may end within a character.
fn whole_lines(mut bytes: Vec<u8>) -> Result<String, Fault> {
    let last_line = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    if serde_json::from_slice::<IgnoredAny>(&bytes[last_line..]).is_err() {
        bytes.truncate(last_line);
    }
    crate::input::text_of(bytes)
}
