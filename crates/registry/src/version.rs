use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::InvalidValue;

/// Room for a timestamp, and within TOML's signed integers.
const MAX: u64 = 999_999_999_999_999_999;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "u64")]
pub struct Version(u64);

impl Version {
    pub const FIRST: Self = Self(1);

    pub fn get(self) -> u64 {
        self.0
    }

    pub(crate) fn next(self) -> Result<Self, InvalidValue> {
        Self::try_from(self.0 + 1)
    }
}

impl TryFrom<u64> for Version {
    type Error = InvalidValue;

    fn try_from(number: u64) -> Result<Self, InvalidValue> {
        (number <= MAX).then_some(Self(number)).ok_or(InvalidValue::Version)
    }
}

impl FromStr for Version {
    type Err = InvalidValue;

    /// A version has one spelling, so that two files cannot claim it.
    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let number = text.parse().ok().filter(|number: &u64| number.to_string() == text);
        number.ok_or(InvalidValue::Version)?.try_into()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
