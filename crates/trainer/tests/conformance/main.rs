//! Holds the CPU engine, on every instruction set that this CPU has, equal to libtorch: both
//! the pass that serves and the pass that is trained.

mod executors;
mod libtorch;
mod random_weights;
mod trained;
mod transformer;
