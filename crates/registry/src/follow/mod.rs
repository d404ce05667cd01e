//! Keeps loaded what a source says should be. It polls, since file events miss swapped links.

mod model_folder;
mod single_file;
mod snapshot;
mod watched;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use model_folder::ModelFolder;
use single_file::SingleFile;
pub use snapshot::{Loaded, Problem, ProblemKind, Served, Snapshot};

use crate::repository::split_url;
use crate::storage::Folder;
use crate::{Error, ModelName, Repository, Version};

#[derive(Clone)]
pub enum Source {
    /// Served under its stem, as version 1, counting up as it changes.
    File(PathBuf),
    Repository(Repository),
}

impl Source {
    /// A URL or a folder is a repository, and anything else a file.
    pub fn open(location: impl AsRef<Path>) -> Result<Self, Error> {
        let location = location.as_ref();
        match split_url(location).is_some() || location.is_dir() {
            true => Repository::open(location).map(Self::Repository),
            false => Ok(Self::File(location.into())),
        }
    }
}

type Load<T> = dyn FnMut(&str, Version, Vec<u8>) -> Result<T, String> + Send;

/// `T` is a version that is ready to answer.
pub struct Follower<T> {
    following: Following<T>,
    loader: Loader<T>,
    latest: Option<Snapshot<T>>,
}

enum Following<T> {
    File(SingleFile<T>),
    Repository(Repository, BTreeMap<ModelName, ModelFolder<T>>),
}

struct Loader<T> {
    load: Box<Load<T>>,
    /// Holds every version until nothing else does, so that no request pays for freeing one.
    alive: Vec<Arc<T>>,
}

impl<T> Follower<T> {
    /// `load` checks and warms the bytes of a named version, or says why it cannot.
    pub fn new(
        source: Source,
        load: impl FnMut(&str, Version, Vec<u8>) -> Result<T, String> + Send + 'static,
    ) -> Self {
        let following = match source {
            Source::File(path) => Following::File(SingleFile::new(path)),
            Source::Repository(repository) => Following::Repository(repository, BTreeMap::new()),
        };
        Self { following, loader: Loader { load: Box::new(load), alive: Vec::new() }, latest: None }
    }

    /// How long to wait between polls.
    pub fn interval(&self) -> Duration {
        match &self.following {
            Following::File(_) => Folder::POLL_INTERVAL,
            Following::Repository(repository, _) => repository.storage.poll_interval(),
        }
    }

    /// Loads what is newly in use, and frees what nobody holds any more. Returns a snapshot the
    /// first time, and then whenever it differs from the last.
    pub fn poll(&mut self) -> Option<Snapshot<T>> {
        self.poll_at(Instant::now())
    }

    /// As [`Self::poll`], where `now` decides which refused files are due another try.
    pub fn poll_at(&mut self, now: Instant) -> Option<Snapshot<T>> {
        self.loader.alive.retain(|version| Arc::strong_count(version) > 1);
        let snapshot = match &mut self.following {
            Following::File(file) => file.poll(&mut self.loader, now),
            Following::Repository(repository, folders) => {
                poll_repository(repository, folders, &mut self.loader, now)
            }
        };
        let changed = self.latest.as_ref() != Some(&snapshot);
        changed.then(|| self.latest.insert(snapshot).clone())
    }
}

impl<T> Loader<T> {
    fn load(&mut self, name: &str, version: Version, bytes: Vec<u8>) -> Result<Loaded<T>, String> {
        let model = Arc::new((self.load)(name, version, bytes)?);
        self.alive.push(Arc::clone(&model));
        Ok(Loaded { version, model })
    }
}

fn poll_repository<T>(
    repository: &Repository,
    folders: &mut BTreeMap<ModelName, ModelFolder<T>>,
    loader: &mut Loader<T>,
    now: Instant,
) -> Snapshot<T> {
    let mut snapshot = Snapshot::default();
    match repository.model_folders() {
        Err(error) => snapshot.problems.push(Problem::of(None, &error)),
        Ok(names) => {
            folders.retain(|name, folder| folder.served().is_some() || names.contains(name));
            for name in names {
                folders.entry(name).or_default();
            }
            for (name, folder) in folders.iter_mut() {
                match folder.poll(repository, name, loader, now) {
                    Ok(problems) => snapshot.problems.extend(problems),
                    Err(error) => snapshot.problems.push(Problem::of(Some(name.as_str()), &error)),
                }
            }
        }
    }
    for (name, folder) in folders {
        snapshot.models.extend(folder.served().map(|served| (name.to_string(), served.clone())));
    }
    snapshot
}
