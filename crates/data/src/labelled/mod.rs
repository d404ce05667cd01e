//! Queries with their labels: reading them, checking them and splitting them.

pub(crate) mod audit;
mod duplicates;
pub(crate) mod mode;
pub(crate) mod queries;
pub(crate) mod read;
pub(crate) mod split;
