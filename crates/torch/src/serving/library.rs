//! Loads a model for serving: chooses its precision, and warms it.

use intent_model::{
    AnyEncoder, AnyModel, DeviceChoice, Executor, ExecutorError, Features, PieceEncoder, Precision,
    Runnable, TensorLibrary, Wanted,
};
use tch::{Device, Kind};

use super::TorchExecutor;
use super::rows::Target;
use crate::{Tokenizer, TorchError, select_device};

/// The queries on which half precision is tried.
const TRIAL_QUERIES: usize = 256;

/// What a binary hands to the code that chooses a backend.
#[derive(Clone, Copy, Debug)]
pub struct Libtorch {
    /// For each operation on the CPU.
    pub threads: usize,
}

impl Libtorch {
    /// In half precision if that holds the tolerance, and otherwise in `f32`. [`Self::load`] does
    /// this on a GPU. Most CPUs only lose speed by it.
    pub fn load_halved(&self, model: &AnyModel, device: Device) -> Result<Runnable, ExecutorError> {
        let exact = self.load_as(model, Target { kind: Kind::Float, device })?;
        let half = TorchExecutor::new(model, Target { kind: Kind::Half, device }, self.threads)?;
        let trial = made_up_features(model, &exact.encoder, TRIAL_QUERIES);
        // No probability moves by more than half of what the logits do. Made-up queries seldom
        // fall where it moves most, so their own probabilities would be too easy a test.
        let allowed = 2.0 * Precision::Int8.tolerance() * model.manifest().calibration.temperature;
        let mut pairs = logits(&*exact.executor, &trial)?.into_iter().zip(logits(&half, &trial)?);
        if !trial.is_empty() && pairs.all(|(exact, half)| (exact - half).abs() <= allowed) {
            return Ok(Runnable { executor: Box::new(half), ..exact });
        }
        Ok(exact)
    }

    fn load_as(&self, model: &AnyModel, target: Target) -> Result<Runnable, TorchError> {
        let encoder = match model {
            AnyModel::Compact(model) => AnyEncoder::Words(model.encoder().clone()),
            AnyModel::Transformer(model) => {
                let tokenizer = Tokenizer::new(model.tokenizer(), &model.manifest().network)?;
                AnyEncoder::Pieces(PieceEncoder::new(model, Box::new(tokenizer))?.into())
            }
        };
        Ok(Runnable {
            encoder,
            executor: Box::new(TorchExecutor::new(model, target, self.threads)?),
        })
    }
}

impl TensorLibrary for Libtorch {
    fn select_device(&self, choice: DeviceChoice) -> Result<DeviceChoice, ExecutorError> {
        Ok(match select_device(choice)? {
            Device::Cuda(index) => DeviceChoice::Cuda(index),
            _ => DeviceChoice::Cpu,
        })
    }

    fn load(&self, model: &AnyModel, device: DeviceChoice) -> Result<Runnable, ExecutorError> {
        let device = select_device(device)?;
        let loaded = match device.is_cuda() {
            true => self.load_halved(model, device)?,
            false => self.load_as(model, Target { kind: Kind::Float, device })?,
        };
        // A GPU loads each kernel, and grows its pools of memory, when a size first needs it.
        let largest = if device.is_cuda() { loaded.executor.batch_size() } else { 4 };
        let queries = made_up_features(model, &loaded.encoder, largest);
        for size in (0..).map(|power| 4usize.pow(power)).take_while(|&size| size <= largest) {
            for wanted in [Wanted::Everything, Wanted::Top(1)] {
                loaded.executor.run_for(
                    wanted,
                    &queries[..size.min(queries.len())],
                    &mut |_| {},
                )?;
            }
        }
        Ok(loaded)
    }
}

fn made_up_features(model: &AnyModel, encoder: &AnyEncoder, count: usize) -> Vec<Features> {
    model.made_up_queries(count).iter().filter_map(|query| encoder.features(query)).collect()
}

fn logits(executor: &dyn Executor, queries: &[Features]) -> Result<Vec<f32>, ExecutorError> {
    let mut logits = Vec::new();
    executor.run(queries, &mut |output| logits.extend(output.logits))?;
    Ok(logits)
}
