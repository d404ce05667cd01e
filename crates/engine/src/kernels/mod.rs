//! The arithmetic. Each kernel is written once, and compiled for every instruction set.
#![allow(unsafe_code)]

mod activation;
mod cell;
mod dispatch;
mod elementwise;
mod matrix;
mod product;
mod quantise;

pub use activation::activate;
pub use cell::Step;
pub use dispatch::InstructionSet;
pub use elementwise::{add, add_scaled, dot, maximum};
pub use matrix::{Matrix, Target};
pub use quantise::Operands;
