use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Stamp, Storage, Stored, UNFIT, check_size};
use crate::layout::{Entry, Listing};
use crate::{Error, ModelName};

const LOCK: &str = ".lock";

pub struct Folder(pub PathBuf);

impl Folder {
    pub const POLL_INTERVAL: Duration = Duration::from_millis(250);
}

impl Storage for Folder {
    fn root(&self) -> String {
        self.0.display().to_string()
    }

    fn poll_interval(&self) -> Duration {
        Self::POLL_INTERVAL
    }

    fn folders(&self) -> Result<Vec<String>, Error> {
        let mut names = names_in(&self.0).map_err(failure("list", &self.0))?;
        names.retain(|name| self.0.join(name).is_dir());
        Ok(names)
    }

    fn list(&self, model: &ModelName) -> Result<Listing, Error> {
        let folder = self.0.join(model.as_str());
        let names = if_present(names_in(&folder)).map_err(failure("list", &folder))?;
        let stamped = |name| {
            let stamp = stamp_of(&folder.join(&name));
            (name, stamp)
        };
        Ok(names.into_iter().flatten().map(stamped).collect())
    }

    fn read(&self, model: &ModelName, entry: Entry) -> Result<Option<Stored>, Error> {
        let path = self.0.join(model.as_str()).join(entry.file_name());
        Ok(read_file(&path, entry)?.map(|bytes| Stored { bytes, tag: None }))
    }

    fn write_if(
        &self,
        model: &ModelName,
        entry: Entry,
        expected: Option<&Stored>,
        bytes: &[u8],
    ) -> Result<bool, Error> {
        let folder = self.0.join(model.as_str());
        let path = folder.join(entry.file_name());
        let write = || {
            fs::create_dir_all(&folder)?;
            // Hidden until it is whole, and with the permissions of any new file.
            let mut staged = tempfile::Builder::new()
                .suffix(".partial")
                .make_in(&folder, |path| File::create_new(path))?;
            staged.write_all(bytes)?;
            staged.as_file().sync_all()?;

            // The kernel releases the lock if its holder dies.
            let lock = File::options().append(true).create(true).open(folder.join(LOCK))?;
            lock.lock()?;
            if if_present(fs::read(&path))?.as_ref() != expected.map(|stored| &stored.bytes) {
                return Ok(false);
            }
            if let Some(replaced) = if_present(fs::metadata(&path))? {
                staged.as_file().set_permissions(replaced.permissions())?;
            }
            staged.persist(&path)?;
            File::open(&folder)?.sync_all()?;
            Ok(true)
        };
        write().map_err(failure("write", &path))
    }
}

/// Follows links. The inode tells apart the two sides of a link swap, whose times and sizes may
/// be equal. A file that cannot be examined has a stamp too, and reading it gives the reason.
pub fn stamp_of(path: &Path) -> Stamp {
    let facts = fs::metadata(path).ok().map(|file| {
        (file.dev(), file.ino(), file.len(), file.modified().ok(), file.ctime(), file.ctime_nsec())
    });
    Stamp(format!("{facts:?}"))
}

pub fn read_file(path: &Path, entry: Entry) -> Result<Option<Vec<u8>>, Error> {
    let read = || {
        let metadata = fs::metadata(path)?;
        // Opening a pipe could block for ever.
        if !metadata.is_file() {
            return Err(io::Error::new(UNFIT, "it is not a regular file"));
        }
        check_size(metadata.len(), entry)?;
        fs::read(path)
    };
    if_present(read()).map_err(failure("read", path))
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
}

fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn failure(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::File { verb, place: path.display().to_string(), cause }
}
