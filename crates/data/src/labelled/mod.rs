//! Queries with their labels: reading them, checking them and splitting them.

pub(crate) mod audit;
pub(crate) mod exported;
mod label_sets;
pub(crate) mod mode;
pub(crate) mod queries;
pub(crate) mod read;
pub(crate) mod split;
mod texts;
