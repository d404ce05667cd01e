//! From a log to vectors.

mod embedder;
mod imitation;
mod log;
mod sample;
mod vectors;
mod verdict;

pub use embedder::Embedder;
pub use log::{LogBuilder, Period, QueryLog};
pub(crate) use vectors::{Match, Vectors};
pub(crate) use verdict::{Verdict, verdicts};
