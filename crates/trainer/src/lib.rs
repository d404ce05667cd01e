//! From labelled queries to a finished model: prepare, fit, then quantise and calibrate.
#![forbid(unsafe_code)]

mod architecture;
mod error;
mod event;
mod finish;
mod fit;
mod prepare;
mod recipe;
mod train;

pub use architecture::{Architecture, DEFAULT_PRESET, Loss, Settings, WordVectorUse};
pub use error::TrainError;
pub use event::Event;
pub use prepare::read_vectors_for;
pub use recipe::Recipe;
pub use train::train;
