//! Reads model files from disk, and replaces them atomically.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::{AnyModel, FileError, Model};

impl AnyModel {
    /// Reads the whole file into memory, since a mapped file can change underneath.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let bytes = read_unless_foreign(path)
            .map_err(|cause| FileError::Read { path: path.into(), cause })?;
        Self::from_shared(&bytes.into())
            .map_err(|cause| FileError::Refused { path: path.into(), cause })
    }

    /// Replaces `path` atomically: a reader, or a crash, finds the old file or the whole new one.
    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        let write = || {
            let bytes = self.to_bytes().map_err(io::Error::other)?;
            let mut file = staging_file(path)?;
            file.write_all(&bytes)?;
            file.as_file().sync_all()?;
            let target = target_of(path);
            file.persist(&target)?;
            File::open(folder_of(&target))?.sync_all()
        };
        write().map_err(|cause| FileError::Write { path: path.into(), cause })
    }
}

impl Model {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let model = AnyModel::read(path)?.into_compact();
        model.map_err(|cause| FileError::Refused { path: path.into(), cause })
    }

    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        AnyModel::from(self.clone()).write(path)
    }

    /// Fails if [`Self::write`] would, so that a long training run need not find out at its end.
    pub fn check_writable(path: &Path) -> Result<(), FileError> {
        staging_file(path).map(drop).map_err(|cause| FileError::Write { path: path.into(), cause })
    }
}

/// Stops after the first bytes of a file that is plainly not safetensors, however large it is.
fn read_unless_foreign(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    // A header length, which fits in four bytes, and the brace that opens the header.
    Read::take(&mut file, 9).read_to_end(&mut bytes)?;
    if bytes.ends_with(b"\0\0\0\0{") {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// What a link points to, so that the link survives.
fn target_of(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A hidden file beside `path`, with its permissions, or else those of any new file.
fn staging_file(path: &Path) -> io::Result<tempfile::NamedTempFile> {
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
