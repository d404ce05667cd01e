//! What a follower yields. `Clone` and `PartialEq` are written out to ask nothing of `T`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{fmt, iter};

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Canary, Error, Percent, Version};

pub struct Snapshot<T> {
    /// Once a model is here, it stays.
    pub models: BTreeMap<String, Served<T>>,
    /// All that is wrong now.
    pub problems: Vec<Problem>,
}

/// The versions of one model that are in use.
pub struct Served<T> {
    pub live: Loaded<T>,
    pub pinned: bool,
    pub canary: Option<(Loaded<T>, Percent)>,
    pub shadow: Option<Loaded<T>>,
}

pub struct Loaded<T> {
    pub version: Version,
    pub model: Arc<T>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Problem {
    pub kind: ProblemKind,
    /// Null if the whole repository is out of reach.
    pub model: Option<String>,
    pub version: Option<Version>,
    /// A sentence that names the file and the cause.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// A model file does not load, or is misnamed.
    Refused,
    /// A version that should be in use has no file. For a moment, so has a canary being published.
    Missing,
    /// The routing file is broken or has gone.
    Routing,
    /// The folder or bucket cannot be read.
    Storage,
}

impl<T> Served<T> {
    /// The canary or the live version, for a request with this sticky key.
    pub fn choose(&self, key: Option<&str>) -> &Loaded<T> {
        match &self.canary {
            Some((canary, percent))
                if Canary { version: canary.version, percent: *percent }.takes(key) =>
            {
                canary
            }
            _ => &self.live,
        }
    }

    /// The live version, then any canary and shadow.
    pub fn loaded(&self) -> impl Iterator<Item = &Loaded<T>> {
        let canary = self.canary.iter().map(|(canary, _)| canary);
        iter::once(&self.live).chain(canary).chain(&self.shadow)
    }
}

impl Problem {
    pub(super) fn new(
        kind: ProblemKind,
        model: &str,
        version: Option<Version>,
        reason: String,
    ) -> Self {
        Self { kind, model: Some(model.into()), version, reason }
    }

    pub fn of(model: Option<&str>, error: &Error) -> Self {
        let kind = match error {
            Error::Broken { .. } => ProblemKind::Routing,
            _ => ProblemKind::Storage,
        };
        Self { kind, model: model.map(String::from), version: None, reason: error.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reason.fmt(f)
    }
}

impl<T> Default for Snapshot<T> {
    fn default() -> Self {
        Self { models: BTreeMap::new(), problems: Vec::new() }
    }
}

impl<T> Clone for Snapshot<T> {
    fn clone(&self) -> Self {
        Self { models: self.models.clone(), problems: self.problems.clone() }
    }
}

impl<T> PartialEq for Snapshot<T> {
    fn eq(&self, other: &Self) -> bool {
        self.models == other.models && self.problems == other.problems
    }
}

/// A model with one version and no routing.
impl<T> From<Loaded<T>> for Served<T> {
    fn from(live: Loaded<T>) -> Self {
        Self { live, pinned: false, canary: None, shadow: None }
    }
}

impl<T> Clone for Served<T> {
    fn clone(&self) -> Self {
        let Self { live, pinned, canary, shadow } = self;
        Self { live: live.clone(), pinned: *pinned, canary: canary.clone(), shadow: shadow.clone() }
    }
}

impl<T> PartialEq for Served<T> {
    fn eq(&self, other: &Self) -> bool {
        let Self { live, pinned, canary, shadow } = self;
        (live, pinned, canary, shadow) == (&other.live, &other.pinned, &other.canary, &other.shadow)
    }
}

impl<T> Clone for Loaded<T> {
    fn clone(&self) -> Self {
        Self { version: self.version, model: Arc::clone(&self.model) }
    }
}

impl<T> PartialEq for Loaded<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.model, &other.model)
    }
}
