//! The few operations that a folder and a bucket share.

mod bucket;
mod folder;

use std::io;
use std::time::Duration;

pub use bucket::Bucket;
pub use folder::{Folder, read_file, stamp_of};

use crate::layout::{Entry, Listing};
use crate::{Error, ModelName};

/// The kind of error for a file that every reader refuses unread, whatever its rights.
pub const UNFIT: io::ErrorKind = io::ErrorKind::InvalidData;

/// Differs whenever a file may have changed, and costs no reading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp(String);

pub struct Stored {
    pub bytes: Vec<u8>,
    /// What a bucket's conditional write compares.
    tag: Option<String>,
}

pub trait Storage: Send + Sync {
    /// The path or URL of the root, for messages.
    fn root(&self) -> String;

    fn poll_interval(&self) -> Duration;

    fn folders(&self) -> Result<Vec<String>, Error>;

    /// Empty if there is no such model.
    fn list(&self, model: &ModelName) -> Result<Listing, Error>;

    fn read(&self, model: &ModelName, entry: Entry) -> Result<Option<Stored>, Error>;

    /// Writes the whole file or nothing. Returns false, having written nothing, unless the file is
    /// still as `expected`, where `None` expects no file.
    fn write_if(
        &self,
        model: &ModelName,
        entry: Entry,
        expected: Option<&Stored>,
        bytes: &[u8],
    ) -> Result<bool, Error>;

    fn place(&self, model: &ModelName, file_name: &str) -> String {
        format!("{}/{model}/{file_name}", self.root().trim_end_matches('/'))
    }
}

fn check_size(bytes: u64, entry: Entry) -> io::Result<()> {
    match entry.max_bytes() {
        limit if bytes > limit => {
            Err(io::Error::new(UNFIT, format!("it is over {} MiB", limit >> 20)))
        }
        _ => Ok(()),
    }
}
