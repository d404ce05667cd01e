//! One module for each subcommand: its `Args`, and `run`.

pub mod cluster;
pub mod compare;
pub mod cross_validate;
pub mod discover;
pub mod eval;
pub mod inspect;
pub mod predict;
pub mod publish;
pub mod rollout;
pub mod sweep;
pub mod tagger;
pub mod taxonomy;
pub mod train;
pub mod vectors;
