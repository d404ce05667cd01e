//! Changes to a model's routing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::policy::{earlier, first_that_loads};
use crate::routing::Routing;
use crate::status::Survey;
use crate::{Canary, Check, Error, ModelName, Percent, Repository, Status, Version};

/// As JSON, `{"action": "canary", "version": 5, "percent": 10}`. Every action but `Unpin` leaves
/// the live version pinned.
// Serde would ignore stray fields on a variant without braces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Pin {
        version: Version,
    },
    Unpin {},
    /// Pins the canary, or else the shadow, or else the newest version.
    Promote {},
    /// Stops the canary if there is one, or else pins the version that was live before.
    Rollback {},
    Canary {
        version: Version,
        percent: Percent,
    },
    Shadow {
        version: Version,
    },
    StopCanary {},
    StopShadow {},
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Change {
    pub before: Status,
    pub after: Status,
}

impl Repository {
    /// Never routes to a version that fails `check`, and loses no concurrent change.
    pub fn apply(
        &self,
        model: &ModelName,
        action: Action,
        check: Check<'_>,
    ) -> Result<Change, Error> {
        let mut survey = Survey::new(self, model, check);
        self.edit_routing(model, |routing| {
            survey.list()?;
            if survey.published.is_empty() {
                let (repository, model) = (self.to_string(), model.clone());
                return Err(Error::UnknownModel { repository, model });
            }
            let before = survey.status(routing)?;
            action.edit(routing, &mut survey)?;
            let after = survey.status(routing)?;
            if let Some((old, new)) = before.live.zip(after.live) {
                let jumped = |version: &&Version| old < **version && **version < new;
                routing.passed_over.extend(after.versions.iter().filter(jumped));
            }
            (routing.passed_over)
                .retain(|version| after.versions.contains(version) && after.live != Some(*version));
            Ok(Change { before, after })
        })
    }
}

impl Action {
    fn edit(self, routing: &mut Routing, survey: &mut Survey<'_>) -> Result<(), Error> {
        match self {
            Self::Pin { version } => {
                survey.require(version)?;
                routing.pin = Some(version);
                routing.end_trial_of(version);
            }
            Self::Unpin {} => {
                // With no pin, a later version goes live with no action to note what it jumps over.
                let live = survey.live(routing)?;
                let untried =
                    Vec::from_iter(routing.on_trial().filter(|&trial| Some(trial) > live));
                routing.passed_over.extend(untried);
                routing.pin = None;
            }
            Self::Promote {} => {
                let version = to_promote(routing, survey)?;
                Self::Pin { version }.edit(routing, survey)?;
            }
            Self::Rollback {} if routing.canary.is_some() => {
                Self::StopCanary {}.edit(routing, survey)?;
            }
            Self::Rollback {} => {
                let version = to_roll_back_to(routing, survey)?;
                Self::Pin { version }.edit(routing, survey)?;
            }
            Self::Canary { version, percent } => {
                make_way_for(version, routing, survey)?;
                routing.canary = Some(Canary { version, percent });
            }
            Self::Shadow { version } => {
                make_way_for(version, routing, survey)?;
                routing.shadow = Some(version);
            }
            Self::StopCanary {} => {
                pin_live(routing, survey)?;
                routing
                    .canary
                    .take()
                    .ok_or_else(|| survey.inapplicable("has no canary to stop"))?;
            }
            Self::StopShadow {} => {
                pin_live(routing, survey)?;
                routing
                    .shadow
                    .take()
                    .ok_or_else(|| survey.inapplicable("has no shadow to stop"))?;
            }
        }
        Ok(())
    }
}

/// Keeps a version whose trial starts or ends from going live for being the highest.
pub fn pin_live(routing: &mut Routing, survey: &mut Survey<'_>) -> Result<Version, Error> {
    let live = match routing.pin {
        Some(pin) => pin,
        None => survey.live(routing)?.ok_or_else(|| {
            survey.inapplicable("has no live version yet; publish one that goes live at once")
        })?,
    };
    Ok(*routing.pin.insert(live))
}

fn make_way_for(
    trial: Version,
    routing: &mut Routing,
    survey: &mut Survey<'_>,
) -> Result<(), Error> {
    survey.require(trial)?;
    if pin_live(routing, survey)? == trial {
        return Err(survey.inapplicable(format!("has version {trial} live; pin another one first")));
    }
    routing.end_trial_of(trial);
    Ok(())
}

fn to_promote(routing: &Routing, survey: &mut Survey<'_>) -> Result<Version, Error> {
    let live = survey.live(routing)?;
    let newest = survey.published.last().copied().filter(|&newest| Some(newest) > live);
    routing.on_trial().next().or(newest).ok_or_else(|| {
        survey.inapplicable("has no canary, no shadow and no newer version to promote; publish one, or pin a version")
    })
}

fn to_roll_back_to(routing: &mut Routing, survey: &mut Survey<'_>) -> Result<Version, Error> {
    let live = pin_live(routing, survey)?;
    let candidates = Vec::from_iter(earlier(routing, &survey.published, live));
    first_that_loads(candidates, |version| survey.loads(version))?.ok_or_else(|| {
        survey.inapplicable(format!("has no version before {live} that was live and still loads; pin a version, or publish one"))
    })
}
