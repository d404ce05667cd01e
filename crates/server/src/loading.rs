//! From flags to a model that is ready to answer.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use intent_classifier::Classifier;
use intent_model::{DeviceChoice, Executor, Model};

use crate::flags::{BackendChoice, Flags};
use crate::metrics::Metrics;
use crate::service::ServedModel;

const BUNDLED_NAME: &str = "search";
static BUNDLED_MODEL: &[u8] = include_bytes!("../../../models/search.safetensors");

#[derive(Clone, Copy)]
enum Backend {
    Engine,
    Torch(DeviceChoice),
}

pub fn load_model(flags: &Flags, metrics: &Metrics) -> anyhow::Result<ServedModel> {
    let backend = choose_backend(flags.backend, flags.device)?;
    let (name, model) = match &flags.models {
        Some(path) => read_file(path)?,
        None => read_bundled()?,
    };
    let classifier = match backend {
        Backend::Engine => Classifier::new(&model),
        Backend::Torch(device) => {
            Classifier::with_executor(&model, spawn_torch(&model, device, flags.threads)?)
        }
    };
    let classifier = classifier.with_context(|| {
        let source = flags.models.as_deref().unwrap_or(Path::new(BUNDLED_NAME));
        format!("refusing the model {}", source.display())
    })?;
    tracing::info!(model = name, backend = classifier.describe_executor(), "loaded");
    Ok(ServedModel { metrics: metrics.of_model(&name), name, version: 1, classifier })
}

fn choose_backend(backend: BackendChoice, device: DeviceChoice) -> anyhow::Result<Backend> {
    match (backend, device) {
        (BackendChoice::Engine, DeviceChoice::Cuda(_)) => {
            bail!("the engine runs only on the CPU; drop --backend engine, or use --device cpu")
        }
        (BackendChoice::Torch, _) | (_, DeviceChoice::Cuda(_)) => Ok(Backend::Torch(device)),
        _ => Ok(Backend::Engine),
    }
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

#[cfg(feature = "torch")]
fn spawn_torch(
    model: &Model,
    device: DeviceChoice,
    threads: usize,
) -> anyhow::Result<Box<dyn Executor>> {
    Ok(Box::new(intent_torch::TorchExecutor::spawn(model, device, threads)?))
}

#[cfg(not(feature = "torch"))]
fn spawn_torch(_: &Model, _: DeviceChoice, _: usize) -> anyhow::Result<Box<dyn Executor>> {
    bail!(
        "--backend torch and --device cuda need libtorch, and this intentd was built without it; \
         build one with `make build`, or drop the flag to use the CPU engine"
    )
}
