//! From labelled queries to a finished model: prepare, fit, then quantise and calibrate.
#![forbid(unsafe_code)]

mod architecture;
mod checkpoint;
mod distil;
mod error;
mod event;
mod finish;
mod fit;
mod prepare;
mod recipe;
mod settings;
mod train;
mod transformer;

pub use architecture::{Architecture, DEFAULT_PRESET};
pub use checkpoint::Checkpointing;
pub use distil::{embed_all, flops_a_query};
pub use error::TrainError;
pub use event::Event;
pub use prepare::read_vectors_for;
pub use recipe::{Recipe, Threshold};
pub use settings::{Loss, Settings, WordVectorUse};
pub use train::train;
pub use transformer::{TRANSFORMER, train_transformer};
