//! Replaces a file atomically: a reader, or a crash, finds the old file or the whole new one.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Fails if [`write_whole`] would, so that long work need not find out at its end.
pub fn check_writable(path: &Path) -> io::Result<()> {
    staging_file(path).map(drop)
}

/// Replaces `path` with what `write` gives, once all of it is on the disk.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let staged = staging_file(path)?;
    let mut file = BufWriter::with_capacity(1 << 16, staged.as_file());
    write(&mut file)?;
    file.flush()?;
    drop(file);
    staged.as_file().sync_all()?;
    let target = target_of(path);
    staged.persist(&target)?;
    File::open(folder_of(&target))?.sync_all()
}

/// What a link points to, so that the link survives.
fn target_of(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A hidden file beside `path`, with its permissions, or else those of any new file.
fn staging_file(path: &Path) -> io::Result<NamedTempFile> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it exists and is not a regular file"));
    }
    let staged = tempfile::Builder::new()
        .suffix(".partial")
        .make_in(folder_of(&target_of(path)), |path| File::create_new(path))?;
    if let Some(existing) = existing {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    Ok(staged)
}
