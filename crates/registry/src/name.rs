use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;

use crate::InvalidValue;

const MAX_BYTES: usize = 64;

/// One path segment that is neither hidden nor special, so it cannot lead out of a repository.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
pub struct ModelName(String);

impl ModelName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ModelName {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let valid = text.len() <= MAX_BYTES
            && text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        valid.then(|| Self(text.into())).ok_or(InvalidValue::Name)
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_can_leave_the_repository() {
        let long = "a".repeat(MAX_BYTES + 1);
        for name in ["", ".", "..", "..data", "a/b", "/a", r"a\b", "a%2Fb", "a\0", "-a", &long] {
            assert_eq!(name.parse::<ModelName>(), Err(InvalidValue::Name), "{name:?}");
        }
        assert_eq!("Search_v2.en-GB".parse::<ModelName>().unwrap().as_str(), "Search_v2.en-GB");
    }
}
