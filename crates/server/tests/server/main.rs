//! Runs the real `intentd` on loopback. One test binary, since each would be linked separately.

mod bad_requests;
mod classify;
mod limits;
mod long_work;
mod models;
mod observability;
mod server;
mod shutdown;
mod startup;
mod wire;
