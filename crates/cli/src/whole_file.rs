//! Output that replaces a file only once it is complete.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// Fails if [`write_whole`] would, so that long work need not find out at its end.
pub fn check_writable(path: &Path) -> Result<()> {
    stage(path).map(drop).with_context(|| failure(path))
}

pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let replace = || -> io::Result<()> {
        let (staged, target) = stage(path)?;
        let mut file = BufWriter::with_capacity(1 << 16, staged.as_file());
        write(&mut file)?;
        file.flush()?;
        drop(file);
        staged.persist(target)?;
        Ok(())
    };
    replace().with_context(|| failure(path))
}

/// A hidden file, and the file beside it that `path` leads to, whose permissions it has.
fn stage(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let existing = fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it exists and is not a regular file"));
    }
    let folder = target.parent().unwrap_or(&target);
    let staged = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    existing.map_or(Ok(()), |existing| staged.as_file().set_permissions(existing.permissions()))?;
    Ok((staged, target))
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
