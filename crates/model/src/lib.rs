//! What a model is: its network, vocabulary, labels and weights, and the file that holds them.
//!
//! An [`Encoder`] turns tokens into [`Features`], and an [`Executor`] turns those into logits.
#![forbid(unsafe_code)]

mod device;
mod encoder;
mod error;
mod executor;
mod features;
mod file;
mod labels;
mod manifest;
mod model;
mod parts;
#[cfg(feature = "random")]
mod random;
mod spec;
mod table;
mod vocabulary;

pub use device::{DeviceChoice, UnknownDevice};
pub use encoder::Encoder;
pub use error::{FileError, ModelError};
pub use executor::{Executor, ExecutorError, Output};
pub use features::{Features, Word};
pub use file::FORMAT_VERSION;
pub use labels::{Calibration, Head, LabelId, Labels, Taxonomy};
pub use manifest::{
    EpochRecord, Manifest, Precision, Probe, Rule, TrainingRecord, ValidationFigures,
};
pub use model::{Model, Weights};
pub use parts::{Dimensions, Direction, Linear, Part, Shape};
pub use spec::{Activation, Bag, Cell, Dense, Layer, NetworkSpec, Pooling, Readout};
pub use table::Table;
pub use vocabulary::Vocabulary;
