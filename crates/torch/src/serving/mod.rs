//! Saved models on libtorch, arranged for a GPU, where launches and copies cost more than
//! arithmetic. The CPU device runs the same code.

mod compact;
mod executor;
mod layers;
mod layout;
mod library;
mod readouts;
mod rows;
mod transfer;
mod transformer;

pub use self::executor::TorchExecutor;
pub use self::library::Libtorch;
