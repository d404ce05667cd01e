//! One model of a repository.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use super::watched::Watched;
use super::{Loader, Problem, ProblemKind, Served};
use crate::layout::Entry;
use crate::policy::{self, Plan};
use crate::routing::Routing;
use crate::{Error, InvalidValue, ModelName, Repository, Version};

pub struct ModelFolder<T> {
    /// The last good one.
    routing: Routing,
    /// The versions in use, and those that would be if they loaded.
    files: BTreeMap<Version, Watched<T>>,
    served: Option<Served<T>>,
}

impl<T> ModelFolder<T> {
    pub fn served(&self) -> Option<&Served<T>> {
        self.served.as_ref()
    }

    /// An error leaves what is served as it was.
    pub fn poll(
        &mut self,
        repository: &Repository,
        name: &ModelName,
        loader: &mut Loader<T>,
        now: Instant,
    ) -> Result<Vec<Problem>, Error> {
        let storage = &repository.storage;
        let listing = storage.list(name)?;
        let mut problems = Vec::from_iter(self.read_routing(repository, name)?);

        let serving = self.served.as_ref().map(|served| served.live.version);
        let mut wanted = BTreeSet::new();
        let plan = policy::plan(&self.routing, &listing.versions(), serving, |version| {
            wanted.insert(version);
            let (file, entry) = (self.files.entry(version).or_default(), Entry::Model(version));
            file.refresh(
                &repository.place(name, entry),
                listing.stamps.get(&version),
                now,
                || Ok(storage.read(name, entry)?.map(|stored| stored.bytes)),
                |bytes| loader.load(name.as_str(), version, bytes),
            )?;
            Ok::<_, Error>(file.loaded().is_some())
        })?;
        self.files.retain(|version, _| wanted.contains(version));
        self.served = plan.and_then(|plan| self.assemble(plan));

        problems.extend(self.files.iter().filter_map(|(&version, file)| {
            let (kind, reason) = file.complaint()?;
            Some(Problem::new(kind, name.as_str(), Some(version), reason))
        }));
        problems.extend(listing.misnamed.iter().map(|file| {
            let reason =
                format!("ignoring {}: {}", storage.place(name, file), InvalidValue::Version);
            Problem::new(ProblemKind::Refused, name.as_str(), None, reason)
        }));
        Ok(problems)
    }

    fn read_routing(
        &mut self,
        repository: &Repository,
        name: &ModelName,
    ) -> Result<Option<Problem>, Error> {
        match repository.routing(name) {
            Ok(Some(routing)) => self.routing = routing,
            Ok(None) if self.routing.in_use().next().is_none() => {}
            Ok(None) => {
                let place = repository.place(name, Entry::Routing);
                let reason = format!("{place} is empty or has gone, so its last routing holds");
                return Ok(Some(Problem::new(ProblemKind::Routing, name.as_str(), None, reason)));
            }
            // With no last good routing, a guess could serve a version that was rolled back.
            Err(error @ Error::Broken { .. }) if self.served.is_some() => {
                return Ok(Some(Problem::of(Some(name.as_str()), &error)));
            }
            Err(error) => return Err(error),
        }
        Ok(None)
    }

    fn assemble(&self, plan: Plan) -> Option<Served<T>> {
        let loaded = |version| self.files.get(&version)?.loaded().cloned();
        Some(Served {
            live: loaded(plan.live)?,
            pinned: self.routing.pin == Some(plan.live),
            canary: plan.canary.and_then(|canary| Some((loaded(canary.version)?, canary.percent))),
            shadow: plan.shadow.and_then(loaded),
        })
    }
}

impl<T> Default for ModelFolder<T> {
    fn default() -> Self {
        Self { routing: Routing::default(), files: BTreeMap::new(), served: None }
    }
}
