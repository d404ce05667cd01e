//! The batcher, with a device whose every call waits until the test lets it through.

mod backends;
mod batching;
mod cores;
mod failures;
mod rig;
mod shedding;
