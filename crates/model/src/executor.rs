use crate::Features;

/// Runs a network. The CPU engine and libtorch both stand behind this.
pub trait Executor: Send + Sync {
    /// Calls `each` once for each query, in order. No query may be empty, and no output depends
    /// on the other queries.
    fn run(
        &self,
        queries: &[Features],
        each: &mut dyn FnMut(Output<'_>),
    ) -> Result<(), ExecutorError>;

    /// How many queries are worth gathering into one call of [`Self::run`].
    fn batch_size(&self) -> usize;

    /// A rough upper estimate of the time for one query, for choosing where to run it.
    fn estimated_nanos(&self, tokens: usize) -> u64;

    /// What runs the network, for logs.
    fn describe(&self) -> String;
}

#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    pub logits: &'a [f32],
    /// The readouts, end to end.
    pub query_vector: &'a [f32],
    /// A weight for each token from the attention readout, or nothing if there is none.
    pub attention: &'a [f32],
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ExecutorError(pub String);
