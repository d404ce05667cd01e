//! What a model is: its network, vocabulary, labels and weights, and the file that holds them.
//!
//! An [`Encoder`] turns tokens into [`Features`], and an [`Executor`] turns those into logits.
//!
//! A [`Model`] is a compact network, which is any value of [`NetworkSpec`]. A [`TransformerModel`]
//! is the one other kind, and a file holds an [`AnyModel`].
#![forbid(unsafe_code)]

mod any;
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
mod rules;
mod spec;
mod table;
mod transformer;
mod vocabulary;

pub use any::{AnyEncoder, AnyManifest, AnyModel, AnyNetwork};
pub use device::{DeviceChoice, UnknownDevice};
pub use encoder::Encoder;
pub use error::{FileError, ModelError};
pub use executor::{Executor, ExecutorError, Output, Runnable, TensorLibrary, Wanted};
pub use features::{Features, Word};
pub use file::{FORMAT_VERSION, check_writable, write_whole};
pub use labels::{Calibration, Head, LabelId, Labels, Taxonomy};
pub use manifest::{
    EpochRecord, Manifest, Precision, Probe, Rule, TrainingRecord, ValidationFigures,
};
pub use model::{Model, Weights};
pub use parts::{Dimensions, Direction, Linear, Part, Shape};
pub use spec::{Activation, Bag, Cell, Dense, Layer, NetworkSpec, Pooling, Readout};
pub use table::Table;
pub use transformer::{
    HalfTensor, PieceEncoder, PieceError, SentencePooling, Splitter, TransformerModel,
    TransformerSpec, TransformerWeights,
};
pub use vocabulary::Vocabulary;
