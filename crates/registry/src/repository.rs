use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt, thread};

use crate::layout::Entry;
use crate::routing::Routing;
use crate::storage::{Bucket, Folder, Storage};
use crate::{Error, ModelName};

/// Each lost race is another writer's success, so only this many rivals can exhaust it.
pub const MAX_ATTEMPTS: usize = 100;

/// `<root>/<name>/<version>.safetensors`, with an optional `<root>/<name>/routing.toml`.
#[derive(Clone)]
pub struct Repository {
    pub(crate) storage: Arc<dyn Storage>,
}

impl Repository {
    /// A folder, or `s3://BUCKET/PREFIX` with the environment's `AWS_` settings. Reads nothing yet.
    pub fn open(location: impl AsRef<Path>) -> Result<Self, Error> {
        let variables = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::open_with(location, variables)
    }

    /// As [`Self::open`], with `variables` in place of the environment.
    pub fn open_with(
        location: impl AsRef<Path>,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, Error> {
        let location = location.as_ref();
        let storage: Arc<dyn Storage> = match split_url(location) {
            None => Arc::new(Folder(location.into())),
            Some(("s3", address)) => Arc::new(Bucket::connect(address, variables)?),
            // The rest of a URL may hold a password.
            Some((scheme, _)) => return Err(Error::Location(format!("{scheme}://…"))),
        };
        Ok(Self { storage })
    }

    /// Sorted. A folder that is known to hold no version is left out.
    pub fn models(&self) -> Result<Vec<ModelName>, Error> {
        let mut names = self.model_folders()?;
        names.retain(|name| !self.storage.list(name).is_ok_and(|files| files.stamps.is_empty()));
        Ok(names)
    }

    pub(crate) fn model_folders(&self) -> Result<Vec<ModelName>, Error> {
        let mut names =
            Vec::from_iter(self.storage.folders()?.iter().flat_map(|name| name.parse()));
        names.sort();
        Ok(names)
    }

    /// Call this after listing the versions. A publisher writes the routing first, so a version
    /// that was listed is never seen without the routing that holds it back.
    pub(crate) fn routing(&self, model: &ModelName) -> Result<Option<Routing>, Error> {
        let Some(stored) = self.storage.read(model, Entry::Routing)? else { return Ok(None) };
        Routing::parse(&stored.bytes).map_err(self.broken(model, Entry::Routing))
    }

    /// `edit` runs again, on the newer routing, whenever another writer gets in first.
    pub(crate) fn edit_routing<T>(
        &self,
        model: &ModelName,
        mut edit: impl FnMut(&mut Routing) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let broken = self.broken(model, Entry::Routing);
        self.update(model, Entry::Routing, |old| {
            let mut routing = Routing::parse(old).map_err(&broken)?.unwrap_or_default();
            let outcome = edit(&mut routing)?;
            Ok((routing.written_over(old).map_err(&broken)?, outcome))
        })
    }

    /// Replaces a small file without losing a concurrent change. A missing file reads as empty.
    pub(crate) fn update<T>(
        &self,
        model: &ModelName,
        entry: Entry,
        mut change: impl FnMut(&[u8]) -> Result<(Vec<u8>, T), Error>,
    ) -> Result<T, Error> {
        for _ in 0..MAX_ATTEMPTS {
            let old = self.storage.read(model, entry)?;
            let (new, outcome) = change(old.as_ref().map_or(&[], |stored| &stored.bytes))?;
            if self.storage.write_if(model, entry, old.as_ref(), &new)? {
                return Ok(outcome);
            }
            thread::sleep(Duration::from_millis(fastrand::u64(..50)));
        }
        Err(Error::Contended(self.place(model, entry)))
    }

    pub(crate) fn place(&self, model: &ModelName, entry: Entry) -> String {
        self.storage.place(model, &entry.file_name())
    }

    pub(crate) fn broken(&self, model: &ModelName, entry: Entry) -> impl Fn(String) -> Error {
        move |cause| Error::Broken { place: self.place(model, entry), cause }
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.storage.root().fmt(f)
    }
}

/// The scheme, and what follows it.
pub fn split_url(location: &Path) -> Option<(&str, &str)> {
    location.to_str()?.split_once("://")
}
