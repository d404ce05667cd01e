//! What must hold for any input to each reader. Every `check` takes arbitrary bytes, and panics if
//! a property fails.
//!
//! This crate's tests run each on its files in `seeds/` and on seeded mutations of them.
//! `scripts/fuzz` runs the same checks under libFuzzer, from the same seeds.
#![forbid(unsafe_code)]

mod answers;
mod file;
pub mod log;
pub mod manifest;
pub mod model_file;
pub mod routing;
pub mod rules;
pub mod table;
pub mod tagged;
pub mod text;
pub mod vectors;
pub mod workbook;
