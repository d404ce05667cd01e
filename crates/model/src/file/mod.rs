//! The model file: safetensors, with the manifest under one metadata key.
//! `docs/model-file.md` specifies it.

mod envelope;
mod tensors;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use safetensors::SafeTensors;

use crate::{FileError, Model, ModelError};

pub const FORMAT_VERSION: u64 = 1;

impl Model {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let manifest = envelope::open(bytes)?;
        let file = SafeTensors::deserialize(bytes)?;
        let vocabulary = tensors::read_vocabulary(&file)?;
        Self::assemble(manifest, vocabulary.into(), |manifest, encoder| {
            tensors::read_weights(&file, &manifest.network, encoder.dimensions())
        })
    }

    /// The same model always gives the same bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ModelError> {
        let tensors = tensors::of(self.encoder().vocabulary(), self.weights());
        envelope::seal(self.manifest(), tensors)
    }

    /// Reads the whole file into memory, since a mapped file can change underneath.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let bytes = fs::read(path).map_err(|cause| FileError::Read { path: path.into(), cause })?;
        Self::from_bytes(&bytes).map_err(|cause| FileError::Refused { path: path.into(), cause })
    }

    /// Replaces `path` atomically: a reader, or a crash, finds the old file or the whole new one.
    pub fn write(&self, path: &Path) -> Result<(), FileError> {
        let write = || {
            let bytes = self.to_bytes().map_err(io::Error::other)?;
            let mut file = staging_file(path)?;
            file.write_all(&bytes)?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            Ok(())
        };
        write().map_err(|cause| FileError::Write { path: path.into(), cause })
    }

    /// Fails if [`Self::write`] would, so that a long training run need not find out at its end.
    pub fn check_writable(path: &Path) -> Result<(), FileError> {
        staging_file(path).map(drop).map_err(|cause| FileError::Write { path: path.into(), cause })
    }
}

/// A hidden file beside `path`, with the permissions of any other new file.
fn staging_file(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it exists and is not a regular file"));
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    tempfile::Builder::new().suffix(".partial").make_in(folder, |path| File::create_new(path))
}
