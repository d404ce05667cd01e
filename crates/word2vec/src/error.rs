#[derive(Debug, thiserror::Error)]
pub enum Word2VecError {
    #[error("{name} must be from {least} to {most}, but is {value}")]
    Setting { name: &'static str, least: String, most: String, value: String },
    #[error(
        "no sentence has two words that each occur {min_count} or more times: \
         give more text, or lower the minimum count"
    )]
    NothingToLearn { min_count: u64 },
    #[error("training diverged: lower the learning rate")]
    Diverged,
}
