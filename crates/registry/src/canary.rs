//! Which requests a canary answers.

use std::fmt;
use std::str::FromStr;

use ring::digest::{Context, SHA256};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{InvalidValue, Version};

/// Hundredths of one per cent.
const SLOTS: u16 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { version = 5, percent = 10 }")]
pub struct Canary {
    pub version: Version,
    pub percent: Percent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64", into = "f64")]
#[schemars(extend("minimum" = 0, "maximum" = 100))]
pub struct Percent {
    slots: u16,
}

impl Canary {
    /// A key gets the same answer on every replica, and stays with the canary as its share grows.
    /// Each canary meets different keys. A request with no key is drawn at random.
    pub fn takes(self, key: Option<&str>) -> bool {
        key.map_or_else(|| fastrand::u16(..SLOTS), |key| self.slot(key)) < self.percent.slots
    }

    /// Replicas of different builds must agree, so this can never change.
    fn slot(self, key: &str) -> u16 {
        let mut hash = Context::new(&SHA256);
        hash.update(&self.version.get().to_be_bytes());
        hash.update(key.as_bytes());
        let mut head = [0; 8];
        head.copy_from_slice(&hash.finish().as_ref()[..8]);
        (u64::from_be_bytes(head) % u64::from(SLOTS)) as u16
    }
}

impl TryFrom<f64> for Percent {
    type Error = InvalidValue;

    fn try_from(percent: f64) -> Result<Self, InvalidValue> {
        let slots = (percent * 100.0).round();
        let valid = (0.0..=100.0).contains(&percent) && (percent * 100.0 - slots).abs() < 1e-6;
        valid.then_some(Self { slots: slots as u16 }).ok_or(InvalidValue::Percent)
    }
}

impl From<Percent> for f64 {
    fn from(percent: Percent) -> Self {
        Self::from(percent.slots) / 100.0
    }
}

impl FromStr for Percent {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let number = text.strip_suffix('%').unwrap_or(text);
        number.parse::<f64>().map_err(|_| InvalidValue::Percent)?.try_into()
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", f64::from(*self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canary(percent: &str) -> Canary {
        Canary { version: 2.try_into().unwrap(), percent: percent.parse().unwrap() }
    }

    #[test]
    fn slots_match_pythons_hashlib() {
        assert_eq!(["", "alice", "用户"].map(|key| canary("1").slot(key)), [8013, 9672, 5301]);
    }

    #[test]
    fn keys_stay_with_a_canary_as_it_grows() {
        let taken = |percent| {
            Vec::from_iter((0..10_000).filter(|key| canary(percent).takes(Some(&key.to_string()))))
        };
        let (few, more) = (taken("5"), taken("25%"));
        assert!((420..580).contains(&few.len()) && (2350..2650).contains(&more.len()));
        assert!(few.iter().all(|key| more.contains(key)));
        assert_eq!((taken("0").len(), taken("100").len()), (0, 10_000));
    }

    #[test]
    fn requests_without_a_key_are_shared_out_too() {
        fastrand::seed(1);
        let taken = (0..10_000).filter(|_| canary("25").takes(None)).count();
        assert!((2350..2650).contains(&taken), "{taken}");
    }

    #[test]
    fn a_share_that_cannot_be_honoured_is_refused() {
        assert_eq!("0.07".parse::<Percent>().unwrap().to_string(), "0.07%");
        for refused in ["-1", "100.01", "0.001", "NaN", "inf", "%", "1,5"] {
            assert_eq!(refused.parse::<Percent>(), Err(InvalidValue::Percent), "{refused}");
        }
    }
}
