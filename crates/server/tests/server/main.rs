//! Runs the real `intentd` on loopback. One test binary, since each would be linked separately.

mod access;
mod admin;
mod bad_requests;
#[cfg(feature = "torch")]
mod batching;
mod binary_tensors;
mod capture;
mod classify;
#[cfg(feature = "otel")]
mod collector;
mod connections;
mod embed;
mod grpc;
mod inference;
mod limits;
mod logs;
mod long_work;
mod metrics;
mod models;
mod repository;
mod routing;
mod server;
mod shutdown;
#[cfg(feature = "otel")]
mod spans;
mod spellings;
mod startup;
mod swaps;
mod tls;
mod versions;
mod wire;
