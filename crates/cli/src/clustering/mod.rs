//! What `intent cluster` and `intent discover` share.

mod encoder;
mod output;
mod summary;

use std::num::NonZeroUsize;

pub use encoder::{Encoder, EncoderError};
pub use output::OutputArgs;

pub const DEFAULT_SAMPLE: NonZeroUsize = NonZeroUsize::new(20_000).unwrap();
