#[derive(Debug, thiserror::Error)]
pub enum DiscoveryError {
    #[error("cannot make {wanted} clusters of {queries} distinct queries; choose a smaller --k")]
    TooFewQueries { wanted: usize, queries: usize },
    #[error("cannot make {wanted} clusters from a sample of {sample}; lower --k or raise --sample")]
    SmallSample { wanted: usize, sample: usize },
    #[error("the encoder failed: {0}")]
    Encoder(String),
    #[error("cannot make the workbook ({0}); export to a .jsonl file, or lower --export-rows")]
    Workbook(#[from] rust_xlsxwriter::XlsxError),
    #[error(transparent)]
    Executor(#[from] intent_model::ExecutorError),
    #[error(transparent)]
    Text(#[from] intent_text::TextError),
}
