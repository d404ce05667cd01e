//! The one place that turns `--backend` and `--device` into a loaded model.

mod measure;
mod placement;

use std::str::FromStr;
use std::sync::OnceLock;
use std::time::Duration;

use intent_model::{AnyModel, DeviceChoice, ExecutorError, ModelError, TensorLibrary};

use self::measure::time_a_query;
use self::placement::{Placement, Timings, repays_starting_a_gpu};
use crate::{Batcher, Classifier, LoadError, LoadedModel};

/// The queries on which the engine is timed.
const ENGINE_QUERIES: usize = 30;

/// An allowance for a query on one core, for a model that must run on libtorch.
const LIBTORCH_QUERY: Duration = Duration::from_millis(2);

/// The value of `--backend`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BackendChoice {
    #[default]
    Auto,
    Engine,
    Torch,
}

/// What a model is loaded for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Serving,
    /// About this many in all, which may be too few to repay starting a GPU.
    Queries(usize),
}

#[derive(Debug, thiserror::Error)]
pub enum BackendError {
    #[error("expected auto, engine or torch")]
    Unknown,
    #[error("the engine runs only on the CPU; drop --backend engine, or use --device cpu")]
    EngineOnGpu,
    #[error(
        "--backend torch and --device cuda need libtorch, and this program was built without it; \
         build one with `make build`, or drop the flag to use the CPU engine"
    )]
    NoLibtorch,
    #[error(transparent)]
    Device(#[from] ExecutorError),
}

/// One for each process, so all its models share one device.
pub struct Backends {
    backend: BackendChoice,
    asked: DeviceChoice,
    libtorch: Option<Box<dyn TensorLibrary>>,
    /// Found on first need, since looking for a GPU loads CUDA.
    device: OnceLock<DeviceChoice>,
}

impl Backends {
    /// Fails at once if the flags cannot be honoured. `libtorch` is `None` in a build without it.
    pub fn new(
        backend: BackendChoice,
        asked: DeviceChoice,
        libtorch: Option<Box<dyn TensorLibrary>>,
    ) -> Result<Self, BackendError> {
        let needs_gpu = matches!(asked, DeviceChoice::Cuda(_));
        let device = match (backend, &libtorch) {
            (BackendChoice::Engine, _) if needs_gpu => return Err(BackendError::EngineOnGpu),
            (_, Some(libtorch)) if needs_gpu => libtorch.select_device(asked)?.into(),
            (_, None) if needs_gpu => return Err(BackendError::NoLibtorch),
            (BackendChoice::Torch, None) => return Err(BackendError::NoLibtorch),
            _ => OnceLock::new(),
        };
        Ok(Self { backend, asked, libtorch, device })
    }

    /// Blocks while it loads, checks, warms and perhaps measures the model, so call it off any
    /// request's path.
    pub fn load(
        &self,
        model: &AnyModel,
        workload: Workload,
        batcher: &Batcher,
    ) -> Result<LoadedModel, LoadError> {
        let needs_libtorch =
            self.backend == BackendChoice::Torch || matches!(self.asked, DeviceChoice::Cuda(_));
        let libtorch = match (model, self.libtorch.as_deref()) {
            (AnyModel::Compact(compact), libtorch) if !needs_libtorch => {
                let engine = batcher.on_cores(Classifier::new(compact)?);
                return match (libtorch, self.backend, self.asked) {
                    (Some(libtorch), BackendChoice::Auto, DeviceChoice::Auto) => {
                        self.choose(libtorch, model, engine, workload, batcher)
                    }
                    _ => Ok(engine),
                };
            }
            (_, None) => return Err(ModelError::NeedsLibtorch.into()),
            _ if self.backend == BackendChoice::Engine => {
                return Err(LoadError::TransformerOnEngine);
            }
            (_, Some(libtorch)) => libtorch,
        };
        let is_short = workload.is_short(LIBTORCH_QUERY, batcher.threads());
        let device = match self.asked {
            DeviceChoice::Auto if is_short => DeviceChoice::Cpu,
            _ => self.device(libtorch),
        };
        batcher.on_device(model.manifest(), libtorch.load(model, device)?)
    }

    fn device(&self, libtorch: &dyn TensorLibrary) -> DeviceChoice {
        *self.device.get_or_init(|| libtorch.select_device(self.asked).unwrap_or(DeviceChoice::Cpu))
    }

    /// Keeps the model on the engine, unless a GPU is measured to be better.
    fn choose(
        &self,
        libtorch: &dyn TensorLibrary,
        model: &AnyModel,
        mut engine: LoadedModel,
        workload: Workload,
        batcher: &Batcher,
    ) -> Result<LoadedModel, LoadError> {
        let Classifier { encoder, executor, .. } = engine.classifier_for(1);
        let on_engine = time_a_query(model, encoder, &**executor, ENGINE_QUERIES)?;
        if workload.is_short(on_engine, batcher.threads())
            || self.device(libtorch) == DeviceChoice::Cpu
        {
            return Ok(engine);
        }
        let (gpu, timings) = match self.try_gpu(libtorch, model, on_engine, batcher) {
            Ok(measured) => measured,
            Err(error) => {
                engine.description += &format!(": the GPU could not take the model ({error})");
                return Ok(engine);
            }
        };
        let mut chosen = match timings.placement() {
            Placement::Engine => engine,
            Placement::GpuFrom(queries) => engine.with_bulk(queries, gpu),
            Placement::Gpu => gpu,
        };
        chosen.description += &format!(": {timings}");
        Ok(chosen)
    }

    fn try_gpu(
        &self,
        libtorch: &dyn TensorLibrary,
        model: &AnyModel,
        engine: Duration,
        batcher: &Batcher,
    ) -> Result<(LoadedModel, Timings), LoadError> {
        let gpu = libtorch.load(model, self.device(libtorch))?;
        let time = |count| time_a_query(model, &gpu.encoder, &*gpu.executor, count);
        let timings =
            Timings { engine, gpu_alone: time(1)?, gpu_in_batch: time(gpu.executor.batch_size())? };
        Ok((batcher.on_device(model.manifest(), gpu)?, timings))
    }
}

impl Workload {
    /// Whether `threads`, at `query` for each, would be done before a GPU had started.
    fn is_short(self, query: Duration, threads: usize) -> bool {
        matches!(self, Self::Queries(count) if !repays_starting_a_gpu(count, query, threads))
    }
}

impl FromStr for BackendChoice {
    type Err = BackendError;

    fn from_str(name: &str) -> Result<Self, BackendError> {
        match name {
            "auto" => Ok(Self::Auto),
            "engine" => Ok(Self::Engine),
            "torch" => Ok(Self::Torch),
            _ => Err(BackendError::Unknown),
        }
    }
}
