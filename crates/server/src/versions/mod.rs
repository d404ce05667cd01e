//! Keeps the catalog in step with `--models`.
//!
//! One thread, the keeper, reads, checks, warms and frees every version, and makes every change
//! that `/admin` asks for. So none of that can hold up a request.

mod admin;
mod keeper;
mod loader;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use clap::Args;
use intent_classifier::Backends;
use intent_registry::{Loaded, Snapshot, Source, Version};

pub use self::admin::{Admin, AdminError, Statuses};
use self::keeper::Keeper;
use self::loader::Loader;
use crate::flags::timeout;
use crate::secret::Secret;
use crate::service::{ServedModel, Service};

const BUNDLED_NAME: &str = "search";
static BUNDLED_MODEL: &[u8] = include_bytes!("../../../../models/search.safetensors");

#[derive(Args, Debug)]
pub struct ModelFlags {
    /// A model file, or a repository in a folder or at s3://BUCKET/PREFIX, to serve and follow in
    /// place of the bundled `search` model
    #[arg(long, env = "INTENTD_MODELS", value_name = "FILE|DIR|URL", hide_env_values = true)]
    models: Option<PathBuf>,

    /// The model for requests that name none, where there are several
    #[arg(long, env = "INTENTD_DEFAULT_MODEL", value_name = "NAME")]
    pub default_model: Option<String>,

    /// How long to wait between looks at --models [default: 250ms, or 2s for a bucket]
    #[arg(long, env = "INTENTD_POLL_INTERVAL", value_name = "TIME", value_parser = timeout)]
    poll_interval: Option<Duration>,
}

impl ModelFlags {
    /// Fills the catalog, and from then on keeps it current. `token` turns on `/admin`.
    pub fn follow(
        &self,
        service: &'static Service,
        backends: Backends,
        token: Option<Secret>,
    ) -> anyhow::Result<Admin> {
        let loader = Loader { backends: backends.into(), service };
        let Some(location) = &self.models else {
            let model = loader.load(BUNDLED_NAME, Version::FIRST, BUNDLED_MODEL.into());
            serve_alone(
                service,
                model.map_err(|why| anyhow!("refusing the bundled model: {why}"))?,
            );
            self.check_first(&service.catalog.snapshot())?;
            return Ok(Admin::new(token, None));
        };
        let source = Source::open(location)?;
        let repository = match &source {
            Source::Repository(repository) => Some(repository.clone()),
            Source::File(_) => None,
        };
        let mut keeper = Keeper::new(service, source, loader.clone());
        let snapshot = keeper.first_look();
        self.check_first(&snapshot)?;
        if snapshot.models.is_empty() {
            refuse_loose_files(location)?;
            tracing::warn!("there is no model yet; not ready until `intent publish` adds one");
        }
        keeper::put_in_service(service, snapshot);
        let errands = keeper.spawn(self.poll_interval)?;
        Ok(Admin::new(token, repository.map(|repository| (repository, loader, errands))))
    }

    /// Refuses to start with a mistake that would fail every request. An empty repository is none.
    fn check_first(
        &self,
        Snapshot { models, problems }: &Snapshot<ServedModel>,
    ) -> anyhow::Result<()> {
        let reasons = problems.iter().map(|problem| problem.reason.clone());
        let mistake = match &self.default_model {
            _ if models.is_empty() => None,
            Some(name) if !models.contains_key(name) => {
                let served = Vec::from_iter(models.keys().map(String::as_str)).join(", ");
                Some(format!("--default-model {name} is not served; the models are {served}"))
            }
            _ => return Ok(()),
        };
        let reasons = Vec::from_iter(mistake.into_iter().chain(reasons));
        ensure!(reasons.is_empty(), "{}", reasons.join("\n"));
        Ok(())
    }
}

/// Serves `model` for good, with nothing to follow.
pub fn serve_alone(service: &Service, model: ServedModel) {
    let (name, live) =
        (model.name.clone(), Loaded { version: Version::FIRST, model: model.into() });
    let models = [(name, live.into())].into();
    keeper::put_in_service(service, Snapshot { models, problems: Vec::new() });
}

/// A folder of model files looks like an empty repository, and would never become ready.
fn refuse_loose_files(root: &Path) -> anyhow::Result<()> {
    let mut files = fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path());
    if let Some(file) = files.find(|file| file.extension().is_some_and(|end| end == "safetensors"))
    {
        bail!(
            "{} is not laid out as NAME/VERSION.safetensors; name its parent if it is one model's \
             folder, fill it with `intent publish`, or serve one file with --models {}",
            root.display(),
            file.display()
        );
    }
    Ok(())
}
