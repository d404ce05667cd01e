//! The names of the files in a model's folder.

use std::collections::{BTreeMap, BTreeSet};

use crate::Version;
use crate::storage::Stamp;

const MODEL_SUFFIX: &str = ".safetensors";

#[derive(Clone, Copy, Debug)]
pub enum Entry {
    Model(Version),
    Routing,
    /// The last number that a publisher took.
    Counter,
}

impl Entry {
    pub fn file_name(self) -> String {
        match self {
            Self::Model(version) => format!("{version}{MODEL_SUFFIX}"),
            Self::Routing => "routing.toml".into(),
            Self::Counter => ".last-version".into(),
        }
    }

    /// Keeps a stray file from filling a server's memory.
    pub fn max_bytes(self) -> u64 {
        match self {
            Self::Model(_) => 4 << 30,
            Self::Routing | Self::Counter => 1 << 20,
        }
    }
}

/// The model files in one folder.
#[derive(Default)]
pub struct Listing {
    pub stamps: BTreeMap<Version, Stamp>,
    /// Such as `v2.safetensors`.
    pub misnamed: BTreeSet<String>,
}

impl Listing {
    pub fn versions(&self) -> BTreeSet<Version> {
        self.stamps.keys().copied().collect()
    }
}

impl FromIterator<(String, Stamp)> for Listing {
    fn from_iter<I: IntoIterator<Item = (String, Stamp)>>(files: I) -> Self {
        let mut listing = Self::default();
        for (name, stamp) in files.into_iter().filter(|(name, _)| !name.starts_with('.')) {
            match name.strip_suffix(MODEL_SUFFIX).map(str::parse) {
                Some(Ok(version)) => _ = listing.stamps.insert(version, stamp),
                Some(Err(_)) => _ = listing.misnamed.insert(name),
                None => {}
            }
        }
        listing
    }
}
