//! A saved model on libtorch. Tensors are not `Sync`, so one long-lived thread owns them.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use intent_model::{DeviceChoice, Executor, ExecutorError, Features, Model, Output, Table};
use tch::{Device, TchError, Tensor};

use crate::{BatchBuilder, Dropout, Network, TorchError, limit_threads, select_device, to_vec};

/// Bounds the memory of one pass, however long the queries.
const MAX_PADDED_TOKENS: usize = 8192;

pub struct TorchExecutor {
    jobs: Sender<Job>,
    device: Device,
}

struct Job {
    batch: BatchBuilder,
    reply: Sender<Result<Outputs, TchError>>,
}

/// Each has an equal share for each query.
struct Outputs {
    logits: Vec<f32>,
    query_vectors: Vec<f32>,
    attention: Vec<f32>,
}

struct Loaded {
    network: Network,
    words: Tensor,
    bag: Tensor,
}

impl TorchExecutor {
    pub fn spawn(model: &Model, device: DeviceChoice, threads: usize) -> Result<Self, TorchError> {
        let device = select_device(device)?;
        let loaded = Loaded::new(model, device)?;
        let (jobs, queue) = mpsc::channel();
        let worker = thread::Builder::new().name("libtorch".into());
        worker.spawn(move || loaded.serve(queue, threads)).map_err(TorchError::Thread)?;
        Ok(Self { jobs, device })
    }

    fn outputs(&self, queries: &[Features]) -> Result<Outputs, TorchError> {
        let (reply, outputs) = mpsc::channel();
        self.jobs
            .send(Job { batch: BatchBuilder::of(queries), reply })
            .map_err(|_| TorchError::Stopped)?;
        Ok(outputs.recv().map_err(|_| TorchError::Stopped)??)
    }
}

impl Loaded {
    fn new(model: &Model, device: Device) -> Result<Self, TchError> {
        let table = |table: &Table| {
            let shape = [table.rows() as i64, table.width() as i64];
            Tensor::f_from_slice(&table.dequantise())?.f_view(shape)?.f_to(device)
        };
        let (spec, weights) = (&model.manifest().network, model.weights());
        Ok(Self {
            network: Network::new(spec, model.encoder().dimensions(), &weights.parts, device)?,
            words: table(&weights.words)?,
            bag: table(&weights.bag)?,
        })
    }

    /// Ends when the executor is dropped.
    fn serve(self, queue: Receiver<Job>, threads: usize) {
        limit_threads(threads);
        let _no_gradients = tch::no_grad_guard();
        for Job { batch, reply } in queue {
            // The caller waits for the reply, unless it has panicked.
            let _ = reply.send(self.run(&batch));
        }
    }

    fn run(&self, batch: &BatchBuilder) -> Result<Outputs, TchError> {
        let batch = &batch.send(self.words.device())?;
        let forward = self.network.forward(
            batch,
            &batch.embed(&self.words, &self.bag)?,
            Dropout::default(),
        )?;
        Ok(Outputs {
            logits: to_vec(&forward.logits)?,
            query_vectors: to_vec(&forward.query_vectors)?,
            attention: forward.attention.as_ref().map(to_vec).transpose()?.unwrap_or_default(),
        })
    }
}

impl Executor for TorchExecutor {
    fn run(
        &self,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError> {
        let longest = queries.iter().map(Features::len).max().unwrap_or(1);
        for queries in queries.chunks((MAX_PADDED_TOKENS / longest).max(1)) {
            let outputs =
                self.outputs(queries).map_err(|error| ExecutorError(error.to_string()))?;
            for (index, query) in queries.iter().enumerate() {
                let [logits, query_vector, attention] =
                    [&outputs.logits, &outputs.query_vectors, &outputs.attention].map(|all| {
                        let share = all.len() / queries.len();
                        &all[index * share..][..share]
                    });
                each(Output {
                    logits,
                    query_vector,
                    attention: attention.get(..query.len()).unwrap_or_default(),
                });
            }
        }
        Ok(())
    }

    fn batch_size(&self) -> usize {
        64
    }

    /// Every call waits for another thread, so none should be made from one that serves sockets.
    fn estimated_nanos(&self, tokens: usize) -> u64 {
        1_000_000 + 20_000 * tokens as u64
    }

    fn describe(&self) -> String {
        match self.device {
            Device::Cuda(index) => format!("libtorch (cuda:{index})"),
            _ => "libtorch (cpu)".into(),
        }
    }
}
