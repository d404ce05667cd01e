//! Runs the real `intentd` on loopback. One test binary, since each would be linked separately.

mod access;
mod bad_requests;
mod classify;
#[cfg(feature = "otel")]
mod collector;
mod connections;
mod limits;
mod logs;
mod long_work;
mod metrics;
mod models;
mod server;
mod shutdown;
#[cfg(feature = "otel")]
mod spans;
mod startup;
mod tls;
mod wire;
