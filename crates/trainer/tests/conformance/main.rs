//! Holds the CPU engine, on every instruction set that this CPU has, equal to libtorch.

mod executors;
mod random_weights;
mod trained;
