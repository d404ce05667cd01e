//! From flags to a model that is ready to answer.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use intent_model::Model;

use crate::flags::Flags;
use crate::metrics::Metrics;
use crate::service::ServedModel;

const BUNDLED_NAME: &str = "search";
static BUNDLED_MODEL: &[u8] = include_bytes!("../../../models/search.safetensors");

pub fn load_model(flags: &Flags, metrics: &Metrics) -> anyhow::Result<ServedModel> {
    let backend = flags.backend.choose(flags.threads)?;
    let (name, model) = match &flags.models {
        Some(path) => read_file(path)?,
        None => read_bundled()?,
    };
    let classifier = backend.classifier(&model).with_context(|| {
        let source = flags.models.as_deref().unwrap_or(Path::new(BUNDLED_NAME));
        format!("refusing the model {}", source.display())
    })?;
    tracing::info!(model = name, backend = classifier.describe_executor(), "loaded");
    Ok(ServedModel::new(&model, classifier, metrics.of_version(&name, 1)?))
}

fn read_file(path: &Path) -> anyhow::Result<(String, Model)> {
    const WANTED: &str = "--models takes one local .safetensors file";
    ensure!(!path.to_string_lossy().contains("://"), "{WANTED}, not a URL; download it first");
    ensure!(!path.is_dir(), "{WANTED}, and {} is a folder; name a file in it", path.display());
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok((name, Model::read(path)?))
}

fn read_bundled() -> anyhow::Result<(String, Model)> {
    match Model::from_bytes(BUNDLED_MODEL) {
        Ok(model) => Ok((BUNDLED_NAME.into(), model)),
        Err(cause) => bail!("refusing the bundled model (`make model` rebuilds it): {cause}"),
    }
}
