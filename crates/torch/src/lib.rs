//! The networks on libtorch: differentiable for the trainer, and the reference for the CPU engine.

mod batch;
mod device;
mod error;
mod executor;
mod layers;
mod lookup;
mod network;
mod parcel;
mod pooling;
mod transformer;

pub use batch::{Batch, BatchBuilder, PackedBatch};
pub use device::{limit_threads, select_device};
pub use error::TorchError;
pub use executor::TorchExecutor;
pub use lookup::{Lookup, PackedLookup};
pub use network::{Dropout, Embedded, Forward, Network, to_vec};
pub use parcel::{Delivery, Parcel, SealedParcel, Slot, ones_at};
pub use transformer::{SentencePooling, Transformer, TransformerError, TransformerSpec};
