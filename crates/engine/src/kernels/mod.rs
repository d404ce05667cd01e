//! The arithmetic. Each kernel is written once, and compiled for every instruction set.
#![allow(unsafe_code)]

mod activation;
mod arithmetic;
mod cell;
mod convolution;
mod dispatch;
mod dot;
mod elementwise;
mod matrix;
mod maximum;
mod prefetch;
mod product;
mod quantise;
mod row;

pub use activation::activate;
pub use cell::Step;
pub use convolution::Convolve;
pub use dispatch::InstructionSet;
pub use elementwise::{add, add_scaled, dot};
pub use matrix::{Matrix, Target};
pub use maximum::Maximum;
pub use prefetch::prefetch;
pub use quantise::{Operands, round_to_int16};
pub use row::Row;
