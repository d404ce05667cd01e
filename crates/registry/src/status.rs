//! What a server that started now would do with a model's folder.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use crate::layout::Entry;
use crate::policy::{self, Plan};
use crate::routing::Routing;
use crate::storage::UNFIT;
use crate::{Canary, Error, ModelName, Repository, Version};

/// Says why a server would refuse the bytes of a model file, if it would.
pub type Check<'a> = &'a dyn Fn(Vec<u8>) -> Result<(), String>;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Status {
    pub model: ModelName,
    pub live: Option<Version>,
    /// Differs from `live` only when the pinned version does not load.
    pub pin: Option<Version>,
    pub canary: Option<Canary>,
    pub shadow: Option<Version>,
    pub versions: BTreeSet<Version>,
    /// Versions that would be in use if they loaded, with the reasons.
    pub refused: BTreeMap<Version, String>,
}

impl Status {
    /// The canary and the shadow.
    pub fn on_trial(&self) -> impl Iterator<Item = Version> {
        self.canary.map(|canary| canary.version).into_iter().chain(self.shadow)
    }
}

impl Repository {
    /// A model that was never published has no versions, which is not an error.
    pub fn status(&self, model: &ModelName, check: Check<'_>) -> Result<Status, Error> {
        let mut survey = Survey::new(self, model, check);
        survey.list()?;
        survey.status(&self.routing(model)?.unwrap_or_default())
    }

    pub fn read(&self, model: &ModelName, version: Version) -> Result<Vec<u8>, Error> {
        let stored = self.storage.read(model, Entry::Model(version))?;
        Ok(stored.ok_or_else(|| Error::UnknownVersion { model: model.clone(), version })?.bytes)
    }
}

/// One model's versions, each checked at most once.
pub struct Survey<'a> {
    repository: &'a Repository,
    model: &'a ModelName,
    check: Check<'a>,
    pub published: BTreeSet<Version>,
    verdicts: BTreeMap<Version, Result<(), String>>,
}

impl<'a> Survey<'a> {
    pub fn new(repository: &'a Repository, model: &'a ModelName, check: Check<'a>) -> Self {
        Self { repository, model, check, published: BTreeSet::new(), verdicts: BTreeMap::new() }
    }

    pub fn list(&mut self) -> Result<(), Error> {
        self.published = self.repository.storage.list(self.model)?.versions();
        Ok(())
    }

    pub fn loads(&mut self, version: Version) -> Result<bool, Error> {
        Ok(self.verdict(version)?.is_ok())
    }

    pub fn require(&mut self, version: Version) -> Result<(), Error> {
        let model = self.model.clone();
        if !self.published.contains(&version) {
            return Err(Error::UnknownVersion { model, version });
        }
        self.verdict(version)?.map_err(|reason| Error::Refused { model, version, reason })
    }

    pub fn live(&mut self, routing: &Routing) -> Result<Option<Version>, Error> {
        Ok(self.status(routing)?.live)
    }

    pub fn status(&mut self, routing: &Routing) -> Result<Status, Error> {
        let (versions, mut refused) = (self.published.clone(), BTreeMap::new());
        let plan = policy::plan(routing, &versions, None, |version| {
            let verdict = self.verdict(version)?;
            Ok(verdict.map_err(|reason| refused.insert(version, reason)).is_ok())
        })?;
        let live = plan.map(|Plan { live, .. }| live);
        let (canary, shadow) = plan.map_or((None, None), |plan| (plan.canary, plan.shadow));
        let (model, pin) = (self.model.clone(), routing.pin);
        Ok(Status { model, live, pin, canary, shadow, versions, refused })
    }

    pub fn inapplicable(&self, why: impl Into<String>) -> Error {
        Error::Inapplicable { model: self.model.clone(), why: why.into() }
    }

    fn verdict(&mut self, version: Version) -> Result<Result<(), String>, Error> {
        if !self.published.contains(&version) {
            return Ok(Err("it has no file".into()));
        }
        if let Some(verdict) = self.verdicts.get(&version) {
            return Ok(verdict.clone());
        }
        // A file that this user cannot read may be live on servers that can, so that is an error.
        let verdict = match self.repository.read(self.model, version) {
            Err(Error::UnknownVersion { .. }) => Err("it has no file".into()),
            Err(Error::File { cause, .. }) if cause.kind() == UNFIT => Err(cause.to_string()),
            bytes => (self.check)(bytes?),
        };
        self.verdicts.insert(version, verdict.clone());
        Ok(verdict)
    }
}
