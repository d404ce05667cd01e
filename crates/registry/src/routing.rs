//! `routing.toml`, which both commands and people edit.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item};

use crate::{Canary, Version};

const NOTE: &str = "# Which versions answer. `intent rollout` edits this file, and so may you.\n";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Routing {
    pub pin: Option<Version>,
    pub canary: Option<Canary>,
    pub shadow: Option<Version>,
    /// Versions that the live one jumped over, such as a failed canary. A rollback skips them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub passed_over: BTreeSet<Version>,
}

impl Routing {
    /// A blank file counts as none, since an editor empties a file before it writes it.
    pub fn parse(bytes: &[u8]) -> Result<Option<Self>, String> {
        if bytes.trim_ascii().is_empty() {
            return Ok(None);
        }
        let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
        toml_edit::de::from_str(text).map(Some).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", 1 + before.matches('\n').count(), error.message())
        })
    }

    /// Edits only the keys that differ from the `old` file's, so that its comments survive.
    pub fn written_over(&self, old: &[u8]) -> Result<Vec<u8>, String> {
        let keys = |routing| toml_edit::ser::to_document(routing).map_err(|e| e.to_string());
        let previous = Self::parse(old)?.unwrap_or_default();
        let (before, after) = (keys(&previous)?, keys(self)?);
        let mut file: DocumentMut =
            String::from_utf8_lossy(old).parse().map_err(|error| format!("{error}"))?;

        file.retain(|key, _| after.contains_key(key));
        for (key, value) in after.iter() {
            if before.get(key).map(Item::to_string) != Some(value.to_string()) {
                file[key] = value.clone();
            }
        }
        if file.is_empty() && file.to_string().trim().is_empty() {
            file.set_trailing(NOTE);
        }
        Ok(file.to_string().into_bytes())
    }

    /// The canary and the shadow.
    pub fn on_trial(&self) -> impl Iterator<Item = Version> {
        self.canary.map(|canary| canary.version).into_iter().chain(self.shadow)
    }

    pub fn in_use(&self) -> impl Iterator<Item = Version> {
        self.pin.into_iter().chain(self.on_trial())
    }

    pub fn end_trial_of(&mut self, version: Version) {
        self.canary.take_if(|canary| canary.version == version);
        self.shadow.take_if(|shadow| *shadow == version);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Routing {
        Routing::parse(text.as_bytes()).unwrap().unwrap()
    }

    #[test]
    fn an_edit_keeps_comments_and_other_keys() {
        let old = "# Ask Ana first\npin = 1\n\n[canary] # since Monday\nversion = 3\npercent = 5\n";
        let routing = Routing { pin: 2.try_into().ok(), ..parse(old) };
        let new = routing.written_over(old.as_bytes()).unwrap();
        assert_eq!(str::from_utf8(&new).unwrap(), old.replace("pin = 1", "pin = 2"));
    }

    #[test]
    fn what_is_written_over_any_file_reads_back() {
        let files = [
            "# nothing",
            "\u{feff}pin = 1\r\n",
            "pin = 2\nshadow = 4\npassed_over = [1]\ncanary = { version = 3, percent = 0.5 }",
            "canary.version = 3\ncanary.percent = 7",
            "[canary]\nversion = 4\npercent = 5",
        ];
        for (old, new) in files.iter().flat_map(|old| files.map(|new| (old, parse(new)))) {
            let written = new.written_over(old.as_bytes()).unwrap();
            assert_eq!(Routing::parse(&written), Ok(Some(new)), "over {old:?}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let complaint = |text: &str| Routing::parse(text.as_bytes()).unwrap_err();
        assert!(complaint("pin = 1\nshadwo = 2").starts_with("line 2: unknown field `shadwo`"));
        assert!(complaint("canary = 2").contains("such as { version = 5, percent = 10 }"));
        assert!(complaint("canary = { version = 2, percent = 200 }").contains("from 0 to 100"));
    }
}
