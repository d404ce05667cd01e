//! The capture files: private, rotated, and bounded in total size.
//!
//! Every write looks at the folder afresh, so other replicas may share it, and people may move or
//! delete what is in it.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Deleting one file loses this share of the history.
const FILES: u64 = 16;

/// A file's name, with `#` for each hexadecimal digit: when it was made, then a random number.
const NAME: &str = "capture-########T######.######Z-########.jsonl";

pub struct Folder {
    path: PathBuf,
    max_bytes: u64,
    /// The file being filled. No other process writes to it.
    current: Option<PathBuf>,
}

impl Folder {
    /// Fails unless files can be made there. Earlier files are held to `max_bytes` at once.
    pub fn open(path: &Path, max_bytes: u64) -> io::Result<Self> {
        let folder = Self { path: path.into(), max_bytes, current: None };
        folder.make_room(0)?;
        remove(&folder.create_file()?.0)?;
        Ok(folder)
    }

    /// The size at which a file is full. Only a single line can make one larger.
    pub fn file_bytes(&self) -> u64 {
        self.max_bytes / FILES
    }

    /// Writes all of `lines` or none.
    pub fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        let bytes = lines.len() as u64;
        if bytes > self.max_bytes {
            return Err(io::Error::other("a query is longer than --capture-max-bytes"));
        }
        self.make_room(bytes)?;
        let (path, mut file) = self.reopen_for(bytes).map_or_else(|| self.create_file(), Ok)?;
        let length = file.metadata()?.len();
        let written = file.write_all(lines).and_then(|()| file.sync_data());
        // If a torn line cannot be taken back, it stays the last of its file.
        match (&written, length) {
            (Ok(()), _) => {}
            (Err(_), 0) => remove(&path)?,
            (Err(_), _) => file.set_len(length)?,
        }
        self.current = Some(path);
        written
    }

    /// Takes the current file, if it is still there and has room.
    fn reopen_for(&mut self, bytes: u64) -> Option<(PathBuf, File)> {
        let path = self.current.take()?;
        let file = File::options().append(true).open(&path).ok()?;
        (file.metadata().ok()?.len() + bytes <= self.file_bytes()).then_some((path, file))
    }

    fn create_file(&self) -> io::Result<(PathBuf, File)> {
        let time = humantime::format_rfc3339_micros(SystemTime::now()).to_string();
        let (time, tag) = (time.replace(['-', ':'], ""), rand::random::<u32>());
        let path = self.path.join(format!("capture-{time}-{tag:08x}.jsonl"));
        let file = File::options().append(true).create_new(true).mode(0o600).open(&path)?;
        Ok((path, file))
    }

    /// Makes the folder if need be, and deletes the files written longest ago until `bytes` fit.
    fn make_room(&self, bytes: u64) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.path)?;
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            // Another replica may have just deleted it.
            if is_capture_name(entry.file_name().as_encoded_bytes())
                && let Ok(metadata) = entry.metadata()
                && metadata.is_file()
            {
                files.push((metadata.modified()?, entry.path(), metadata.len()));
            }
        }
        files.sort_unstable();
        let mut total = bytes;
        for (_, path, length) in files.iter().rev() {
            total += length;
            if total > self.max_bytes {
                remove(path)?;
            }
        }
        Ok(())
    }
}

fn is_capture_name(name: &[u8]) -> bool {
    let fits = |(byte, expected): (&u8, u8)| match expected {
        b'#' => byte.is_ascii_hexdigit(),
        _ => *byte == expected,
    };
    name.len() == NAME.len() && name.iter().zip(NAME.bytes()).all(fits)
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
