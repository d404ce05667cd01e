//! What runs a model, and on which device.

use clap::Args;
use intent_classifier::{BackendChoice, BackendError, Backends};
use intent_model::{DeviceChoice, TensorLibrary};

#[derive(Args, Debug)]
pub struct BackendFlags {
    /// What runs a model: auto, engine (the CPU's) or torch. auto times a GPU, if there is one
    #[arg(long, env = "INTENTD_BACKEND", default_value = "auto")]
    backend: BackendChoice,

    /// Where a model runs: auto, cpu, cuda or cuda:N
    #[arg(long, env = "INTENTD_DEVICE", default_value = "auto")]
    device: DeviceChoice,
}

impl BackendFlags {
    pub fn choose(&self, threads: usize) -> Result<Backends, BackendError> {
        Backends::new(self.backend, self.device, libtorch(threads))
    }
}

#[cfg(feature = "torch")]
fn libtorch(threads: usize) -> Option<Box<dyn TensorLibrary>> {
    Some(Box::new(intent_torch::Libtorch { threads }))
}

#[cfg(not(feature = "torch"))]
fn libtorch(_threads: usize) -> Option<Box<dyn TensorLibrary>> {
    None
}
