//! The networks on the CPU: folded tables and SIMD kernels.
//!
//! Every layer is a projection of each token, followed by a cheap mixing of the projections. The
//! first layer's projection of a known word never changes, so it is looked up, not computed.

mod engine;
mod folded;
mod front;
mod head;
mod kernels;
mod layer;
mod projected;
mod readout;
mod recurrence;
mod rescoring;
mod rows;

pub use engine::{Engine, EngineOptions};
pub use kernels::InstructionSet;
