//! Which versions are in use. Servers and commands share this, so they agree.

use std::collections::BTreeSet;

use crate::routing::Routing;
use crate::{Canary, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    pub live: Version,
    pub canary: Option<Canary>,
    pub shadow: Option<Version>,
}

/// `serving` is what a server has live now, even if its file has gone. `loads` is asked only about
/// versions that would be used, best first.
pub fn plan<E>(
    routing: &Routing,
    published: &BTreeSet<Version>,
    serving: Option<Version>,
    mut loads: impl FnMut(Version) -> Result<bool, E>,
) -> Result<Option<Plan>, E> {
    let preferred = match routing.pin {
        // Never a version above the pin, since it was held back or rolled back.
        Some(pin) => {
            Vec::from_iter([pin].into_iter().chain(serving).chain(earlier(routing, published, pin)))
        }
        None => {
            let mut versions = BTreeSet::from_iter(published.iter().copied().chain(serving));
            versions.retain(|&version| routing.on_trial().all(|trial| trial != version));
            Vec::from_iter(versions.into_iter().rev().chain(serving))
        }
    };
    let Some(live) = first_that_loads(preferred, &mut loads)? else { return Ok(None) };
    let mut on_trial = |version: Option<Version>| {
        first_that_loads(version.filter(|&version| version != live), &mut loads)
    };
    let canary = on_trial(routing.canary.map(|canary| canary.version))?.and(routing.canary);
    Ok(Some(Plan { live, canary, shadow: on_trial(routing.shadow)? }))
}

/// The versions that were live before `version`, latest first.
pub fn earlier(
    routing: &Routing,
    published: &BTreeSet<Version>,
    version: Version,
) -> impl Iterator<Item = Version> {
    published.range(..version).rev().copied().filter(|below| !routing.passed_over.contains(below))
}

pub fn first_that_loads<E>(
    versions: impl IntoIterator<Item = Version>,
    mut loads: impl FnMut(Version) -> Result<bool, E>,
) -> Result<Option<Version>, E> {
    for version in versions {
        if loads(version)? {
            return Ok(Some(version));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Versions 1 to 5 are published.
    fn live(routing: &str, bad: &[u64], serving: Option<u64>) -> Option<u64> {
        let version = |number| Version::try_from(number).unwrap();
        let routing = Routing::parse(routing.as_bytes()).unwrap().unwrap_or_default();
        let loads = |version: Version| Ok::<_, ()>(!bad.contains(&version.get()));
        let plan = plan(&routing, &(1..=5).map(version).collect(), serving.map(version), loads);
        plan.unwrap().map(|plan| plan.live.get())
    }

    #[test]
    fn with_no_pin_the_highest_version_that_loads_is_live() {
        assert_eq!(live("", &[], Some(2)), Some(5));
        assert_eq!(live("", &[5, 4], None), Some(3));
        assert_eq!(live("", &[], Some(9)), Some(9));
        assert_eq!(live("", &[1, 2, 3, 4, 5], None), None);
    }

    #[test]
    fn a_version_on_trial_is_not_live_even_with_no_pin() {
        assert_eq!(live("shadow = 5\ncanary = { version = 4, percent = 1 }", &[], None), Some(3));
    }

    #[test]
    fn a_pin_that_does_not_load_changes_nothing_and_a_new_server_looks_below_it() {
        assert_eq!(live("pin = 3", &[], Some(5)), Some(3));
        assert_eq!(live("pin = 3", &[3], Some(5)), Some(5));
        assert_eq!(live("pin = 3\npassed_over = [2]", &[3], None), Some(1));
        assert_eq!(live("pin = 1", &[1], None), None);
    }
}
