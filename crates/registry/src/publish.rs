//! Adding a version.

use std::path::Path;

use crate::layout::Entry;
use crate::repository::MAX_ATTEMPTS;
use crate::rollout::pin_live;
use crate::status::Survey;
use crate::storage::read_file;
use crate::{Canary, Check, Error, InvalidValue, ModelName, Percent, Repository, Version};

/// What a new version does at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    /// Takes all traffic, unless a pin holds.
    Live,
    Canary(Percent),
    Shadow,
    /// Waits to be promoted.
    Hold,
}

/// `None` if there is no such file. One that is too large for a repository is refused unread.
pub fn read_to_publish(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    read_file(path, Entry::Model(Version::FIRST))
}

impl Repository {
    /// Adds `bytes` as the next version, which appears whole or not at all. `check` finds the live
    /// version, which any release but `Live` pins first. The caller checks `bytes`.
    pub fn publish(
        &self,
        model: &ModelName,
        bytes: &[u8],
        release: Release,
        check: Check<'_>,
    ) -> Result<Version, Error> {
        let mut survey = Survey::new(self, model, check);
        if release != Release::Live {
            // A refusal should come before a number is spent.
            survey.list()?;
            pin_live(&mut self.routing(model)?.unwrap_or_default(), &mut survey)?;
        }
        // Only a file copied in by hand can take a number that a publisher holds.
        for _ in 0..MAX_ATTEMPTS {
            let version = self.take_number(model)?;
            if release != Release::Live {
                self.hold_back(model, version, release, &mut survey)?;
            }
            if self.storage.write_if(model, Entry::Model(version), None, bytes)? {
                return Ok(version);
            }
        }
        Err(Error::Contended(self.storage.place(model, "")))
    }

    /// No two publishers get the same number, and a deleted version's number is not used again.
    fn take_number(&self, model: &ModelName) -> Result<Version, Error> {
        let broken = |cause: InvalidValue| self.broken(model, Entry::Counter)(cause.to_string());
        self.update(model, Entry::Counter, |counter| {
            let mut taken = self.storage.list(model)?.versions();
            // A broken routing stops the publishing, since it may hide a pin.
            self.routing(model)?;
            if !counter.is_empty() {
                taken.insert(String::from_utf8_lossy(counter).trim().parse().map_err(broken)?);
            }
            let next =
                taken.last().map_or(Ok(Version::FIRST), |last| last.next()).map_err(broken)?;
            Ok((format!("{next}\n").into_bytes(), next))
        })
    }

    fn hold_back(
        &self,
        model: &ModelName,
        version: Version,
        release: Release,
        survey: &mut Survey<'_>,
    ) -> Result<(), Error> {
        self.edit_routing(model, |routing| {
            survey.list()?;
            pin_live(routing, survey)?;
            match release {
                Release::Canary(percent) => routing.canary = Some(Canary { version, percent }),
                Release::Shadow => routing.shadow = Some(version),
                Release::Live | Release::Hold => {}
            }
            Ok(())
        })
    }
}
