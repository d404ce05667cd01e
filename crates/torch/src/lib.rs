//! The networks on libtorch: differentiable for the trainer, and arranged for a GPU in `serving`.

mod batch;
mod cudnn;
mod device;
mod error;
mod layers;
mod lookup;
mod network;
mod parcel;
mod pooling;
mod serving;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod spinning;
mod transformer;

pub use batch::{Batch, BatchBuilder, PackedBatch};
pub use device::{limit_threads, select_device};
pub use error::TorchError;
pub use lookup::{Lookup, PackedLookup};
pub use network::{Dropout, Embedded, Forward, Network, to_vec};
pub use parcel::{Delivery, Parcel, SealedParcel, Slot, ones_at};
pub use serving::{Libtorch, TorchExecutor};
pub use transformer::{Tokenizer, Transformer, TransformerError, unit_rows};
