//! One model's part of the cache, in the layout that `huggingface_hub` uses without symlinks.

use std::fs::{self, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::DownloadProblem;

pub struct ModelCache {
    folder: PathBuf,
}

impl ModelCache {
    pub fn new(cache: &Path, name: &str) -> Self {
        Self { folder: cache.join(format!("models--{}", name.replace('/', "--"))) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn main_commit(&self) -> Option<String> {
        parse_commit(&fs::read_to_string(self.folder.join("refs/main")).ok()?)
    }

    pub fn set_main_commit(&self, commit: &str) -> Result<(), DownloadProblem> {
        save(&self.folder.join("refs/main"), commit.as_bytes())
    }

    /// The folder of a commit's files.
    pub fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    /// The folder with an empty file for each that a commit is known to lack.
    pub fn absences(&self, commit: &str) -> PathBuf {
        self.folder.join(".no_exist").join(commit)
    }
}

/// A commit becomes a folder's name, so it may hold nothing but hexadecimal digits.
pub fn parse_commit(text: &str) -> Option<String> {
    let text = text.trim();
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| text.into())
}

/// The file appears whole or not at all, so interrupted and concurrent downloads are harmless.
pub fn save(path: &Path, mut contents: impl Read) -> Result<(), DownloadProblem> {
    let mut write = || {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        // As for any new file, the umask decides who may read it.
        let mut partial = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        io::copy(&mut contents, &mut partial)?;
        partial.as_file().sync_all()?;
        partial.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| DownloadProblem::Save { path: path.into(), cause })
}
