use std::path::PathBuf;
use std::time::Instant;

use super::watched::Watched;
use super::{Loader, Problem, Snapshot};
use crate::Version;
use crate::layout::Entry;
use crate::storage::{read_file, stamp_of};

pub struct SingleFile<T> {
    path: PathBuf,
    name: String,
    watched: Watched<T>,
}

impl<T> SingleFile<T> {
    pub fn new(path: PathBuf) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { path, name, watched: Watched::default() }
    }

    pub fn poll(&mut self, loader: &mut Loader<T>, now: Instant) -> Snapshot<T> {
        let Self { path, name, watched } = self;
        let next = watched.loaded().and_then(|loaded| loaded.version.next().ok());
        let next = next.unwrap_or(Version::FIRST);
        let outcome = watched.refresh(
            &path.display().to_string(),
            Some(&stamp_of(path)),
            now,
            || read_file(path, Entry::Model(next)),
            |bytes| loader.load(name, next, bytes),
        );
        let complaint = watched.complaint();
        let refusal = complaint.map(|(kind, reason)| Problem::new(kind, name, None, reason));
        let failure = outcome.err().map(|error| Problem::of(Some(name), &error));
        let served = watched.loaded().map(|loaded| (name.clone(), loaded.clone().into()));
        Snapshot {
            models: served.into_iter().collect(),
            problems: refusal.into_iter().chain(failure).collect(),
        }
    }
}
