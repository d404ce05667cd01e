//! What runs a model, and on which device.

use anyhow::bail;
use clap::{Args, ValueEnum};
use intent_classifier::Classifier;
use intent_model::{DeviceChoice, Executor, Model};

#[derive(Args, Debug)]
pub struct BackendFlags {
    /// What runs the model
    #[arg(long, env = "INTENTD_BACKEND", default_value = "auto")]
    backend: BackendChoice,

    /// Where the model runs: auto, cpu, cuda or cuda:N
    #[arg(long, env = "INTENTD_DEVICE", default_value = "auto")]
    device: DeviceChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum BackendChoice {
    /// The engine, unless the device is CUDA
    Auto,
    /// The built-in CPU engine
    Engine,
    /// libtorch, in a build with the `torch` feature
    Torch,
}

#[derive(Clone, Copy)]
pub enum Backend {
    Engine,
    Torch { device: DeviceChoice, threads: usize },
}

impl BackendFlags {
    pub fn choose(&self, threads: usize) -> anyhow::Result<Backend> {
        match (self.backend, self.device) {
            (BackendChoice::Engine, DeviceChoice::Cuda(_)) => {
                bail!("the engine runs only on the CPU; drop --backend engine, or use --device cpu")
            }
            (BackendChoice::Torch, device) | (_, device @ DeviceChoice::Cuda(_)) => {
                Ok(Backend::Torch { device, threads })
            }
            _ => Ok(Backend::Engine),
        }
    }
}

impl Backend {
    /// Checks and warms `model`, by replaying its probes.
    pub fn classifier(self, model: &Model) -> anyhow::Result<Classifier> {
        Ok(match self {
            Self::Engine => Classifier::new(model)?,
            Self::Torch { device, threads } => {
                Classifier::with_executor(model, spawn_torch(model, device, threads)?)?
            }
        })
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
