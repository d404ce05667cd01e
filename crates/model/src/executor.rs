use crate::{AnyEncoder, AnyModel, DeviceChoice, Features, Model};

/// Runs a network. The CPU engine and libtorch both stand behind this.
pub trait Executor: Send + Sync {
    /// Calls `each` once for each query, in order. No query may be empty, and no output depends
    /// on the other queries. It may spare itself whatever is not `wanted`.
    fn run_for(
        &self,
        wanted: Wanted,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError>;

    /// [`Self::run_for`] everything.
    fn run(
        &self,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError> {
        self.run_for(Wanted::Everything, queries, each)
    }

    /// Asked after a failure: false if nothing can run any more, as after a fatal CUDA error.
    fn is_usable(&self) -> bool {
        true
    }

    /// How many queries are worth gathering into one call of [`Self::run`].
    fn batch_size(&self) -> usize;

    /// A rough upper estimate of the time for one query, for choosing where to run it.
    fn estimated_nanos(&self, tokens: usize) -> u64;

    /// What runs the network, for logs.
    fn describe(&self) -> String;
}

/// How much of an [`Output`] a caller will read. The greater of two covers both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wanted {
    /// This many of the highest logits. The others may be replaced by lower ones that leave the
    /// softmax of the highest, at the model's temperature, as it was.
    Top(usize),
    Logits,
    Everything,
}

#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    pub logits: &'a [f32],
    /// The readouts end to end, or a transformer's sentence vector.
    pub query_vector: &'a [f32],
    /// A weight for each token from the attention readout, or nothing if there is none.
    pub attention: &'a [f32],
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ExecutorError(pub String);

/// libtorch, as the code that chooses a backend sees it. A binary that links it hands it over, so
/// no library needs a feature for it.
pub trait TensorLibrary: Send + Sync {
    /// Never `Auto`. A GPU that is asked for and not usable is an error that says what is missing.
    fn select_device(&self, choice: DeviceChoice) -> Result<DeviceChoice, ExecutorError>;

    /// The executor is warm.
    fn load(&self, model: &AnyModel, device: DeviceChoice) -> Result<Runnable, ExecutorError>;
}

/// All that it takes to get from a model's text to its logits.
pub struct Runnable {
    pub encoder: AnyEncoder,
    pub executor: Box<dyn Executor>,
}

impl Runnable {
    /// `executor` must have been built from `model`.
    pub fn compact(model: &Model, executor: Box<dyn Executor>) -> Self {
        Self { encoder: AnyEncoder::Words(model.encoder().clone()), executor }
    }
}
