//! What `intent cluster` and `intent discover` share.

mod encoder;
mod log;
mod output;
mod summary;

pub use encoder::{Encoder, EncoderError};
pub use log::{LogArgs, finish};
pub use output::OutputArgs;
