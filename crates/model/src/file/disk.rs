//! Reads model files from disk, and replaces them atomically.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::whole::{check_writable, write_whole};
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
        write_whole(path, |file| file.write_all(&self.to_bytes().map_err(io::Error::other)?))
            .map_err(|cause| FileError::Write { path: path.into(), cause })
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
        check_writable(path).map_err(|cause| FileError::Write { path: path.into(), cause })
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
