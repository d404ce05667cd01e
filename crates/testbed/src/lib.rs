//! What surrounds `intentd` in production, as real processes for tests: a bucket, a load balancer
//! and Prometheus. `scripts/fetch-tools` installs them.
//!
//! Each listens on loopback alone, and is killed when dropped. Any failure panics.
#![forbid(unsafe_code)]

mod bucket;
mod daemon;
mod http;
mod nginx;
mod prometheus;
mod tool;

pub use bucket::Bucket;
pub use daemon::{Daemon, wait_until};
pub use http::{free_address, get, get_json, post};
pub use nginx::Nginx;
pub use prometheus::Prometheus;
pub use tool::{project_path, stdout_of, tool};
