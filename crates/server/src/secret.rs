//! API keys and admin tokens. They never come from a flag, which `ps` would show.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, bail, ensure};
use subtle::{Choice, ConstantTimeEq};

use crate::service::ServiceError;

/// The values that are accepted. It has neither `Debug` nor `Display`, so no log can hold it.
pub struct Secret(Vec<String>);

impl Secret {
    /// Reads `variable` or `file`, whichever is set. Each line is a value, so that one can be
    /// replaced while clients still use another.
    pub fn read(variable: &str, file: Option<&Path>) -> anyhow::Result<Option<Self>> {
        let (text, source) = match (env::var_os(variable), file) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => bail!("both {variable} and its file are set; keep one"),
            (Some(text), None) => (text.to_string_lossy().into_owned(), variable.into()),
            (None, Some(path)) => {
                let source = path.display().to_string();
                (fs::read_to_string(path).with_context(|| format!("cannot read {source}"))?, source)
            }
        };
        let text = text.trim_start_matches('\u{feff}');
        let values = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let values: Vec<String> = values.map(String::from).collect();
        ensure!(!values.is_empty(), "{source} is empty; put a secret in it, or unset it");
        ensure!(
            !values.iter().any(|value| value.starts_with('#')),
            "a line of {source} begins with #; remove it, since a comment would count as a secret"
        );
        ensure!(
            values.iter().all(|value| value.bytes().all(|byte| byte.is_ascii_graphic())),
            "a secret in {source} cannot be sent in a header; use ASCII with no spaces"
        );
        Ok(Some(Self(values)))
    }

    /// The time taken depends on the lengths, and not on how much of a value is right.
    pub fn check(&self, offered: Option<&[u8]>) -> Result<(), ServiceError> {
        let offered = offered.unwrap_or_default();
        let matches = self.0.iter().map(|value| value.as_bytes().ct_eq(offered));
        let is_accepted = matches.fold(Choice::from(0), |any, matches| any | matches);
        if is_accepted.into() { Ok(()) } else { Err(ServiceError::Unauthenticated) }
    }
}
