//! From what a user typed to a teacher's folder, downloading it if need be.
//!
//! This is not the `hf-hub` crate, whose blocking releases ignore the system's certificates and
//! whose later ones bring an async runtime and a storage client, all to fetch four files.

mod cache;
mod client;

use std::env;
use std::path::{Path, PathBuf};

use self::cache::ModelCache;
use self::client::Client;
use crate::{
    CONFIG_FILE, DownloadProblem, POOLING_FILE, TOKENIZER_FILE, TeacherError, WEIGHTS_FILE,
};

const REQUIRED_FILES: [&str; 3] = [CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE];

/// Where models come from and where they are kept. It is sent nothing but requests for files.
pub struct Hub {
    pub endpoint: String,
    /// Shared with Python's `huggingface_hub`.
    pub cache: Option<PathBuf>,
    pub token: Option<String>,
    pub offline: bool,
}

impl Hub {
    /// Reads the variables that `huggingface_hub` reads.
    pub fn from_environment() -> Self {
        let text = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user_cache = path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = path("HF_HOME").or_else(|| Some(user_cache?.join("huggingface")));
        Self {
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            cache: path("HF_HUB_CACHE").or_else(|| Some(home?.join("hub"))),
            token: text("HF_TOKEN"),
            offline: text("HF_HUB_OFFLINE")
                .is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "on" | "true" | "yes")),
        }
    }

    /// A folder that exists wins over a model of the same name. A cached model is used as it is,
    /// with no check for a newer one.
    pub fn locate(
        &self,
        name_or_folder: &str,
        note: &mut dyn FnMut(String),
    ) -> Result<PathBuf, TeacherError> {
        if Path::new(name_or_folder).is_dir() {
            return Ok(name_or_folder.into());
        }
        if !is_model_name(name_or_folder) {
            return Err(TeacherError::NoSuchFolder(name_or_folder.into()));
        }
        self.fetch(name_or_folder, note)
            .map_err(|problem| TeacherError::Download { name: name_or_folder.into(), problem })
    }

    fn fetch(&self, name: &str, note: &mut dyn FnMut(String)) -> Result<PathBuf, DownloadProblem> {
        let cache = ModelCache::new(self.cache.as_deref().ok_or(DownloadProblem::NoCache)?, name);
        let client = Client::new(self, name);
        let cached = cache.main_commit().filter(|commit| {
            REQUIRED_FILES.iter().all(|file| cache.snapshot(commit).join(file).is_file())
        });
        if let Some(commit) = cached {
            // Another program may have cached the model without asking how it pools. That is worth
            // one try, but a cached model has to work without a network.
            if !self.offline && fetch_pooling(&client, &cache, &commit, note).is_err() {
                note(format!("Could not ask for {POOLING_FILE}, so {name} will use mean pooling"));
            }
            return Ok(cache.snapshot(&commit));
        }
        if self.offline {
            return Err(DownloadProblem::Offline);
        }

        note(format!("Downloading {name} from {} to {}", self.endpoint, cache.folder().display()));
        let commit = client.main_commit()?;
        for file in REQUIRED_FILES {
            let path = cache.snapshot(&commit).join(file);
            if !path.is_file() {
                cache::save(&path, client.open(&commit, file, note)?)?;
            }
        }
        fetch_pooling(&client, &cache, &commit, note)?;
        cache.set_main_commit(&commit)?;
        Ok(cache.snapshot(&commit))
    }
}

/// Asks only once, remembering if the model has no such file.
fn fetch_pooling(
    client: &Client,
    cache: &ModelCache,
    commit: &str,
    note: &mut dyn FnMut(String),
) -> Result<(), DownloadProblem> {
    let path = cache.snapshot(commit).join(POOLING_FILE);
    let absence = cache.absences(commit).join(POOLING_FILE);
    if path.exists() || absence.exists() {
        return Ok(());
    }
    match client.open(commit, POOLING_FILE, note) {
        Err(DownloadProblem::Refused { status: 404, .. }) => cache::save(&absence, &b""[..]),
        opened => cache::save(&path, opened?),
    }
}

/// Only `owner/model`, where no `owner` exists here: a mistyped path must not leave the machine.
fn is_model_name(text: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    text.split_once('/').is_some_and(|(owner, model)| {
        // A folder named for the defaults' owner must not make them unreachable.
        let is_default = [crate::ENGLISH_TEACHER, crate::MULTILINGUAL_TEACHER].contains(&text);
        is_part(owner) && is_part(model) && (is_default || !Path::new(owner).exists())
    })
}
