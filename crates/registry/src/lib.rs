//! Versions of models in a folder or a bucket. `docs/versions.md` is the manual.
//!
//! A [`Repository`] publishes versions and changes their routing. A [`Follower`] polls a
//! [`Source`], and keeps loaded the versions that are in use. Neither knows what a model is: the
//! caller says how bytes are loaded, or why they cannot be.
//!
//! Every call blocks. From async code, use a thread or `spawn_blocking`.
#![forbid(unsafe_code)]

mod canary;
mod error;
mod follow;
mod layout;
mod name;
mod policy;
mod publish;
mod repository;
mod rollout;
mod routing;
mod status;
mod storage;
mod version;

pub use canary::{Canary, Percent};
pub use error::{Error, InvalidValue};
pub use follow::{Follower, Loaded, Problem, ProblemKind, Served, Snapshot, Source};
pub use name::ModelName;
pub use publish::{Release, read_to_publish};
pub use repository::Repository;
pub use rollout::{Action, Change};
pub use status::{Check, Status};
pub use version::Version;
