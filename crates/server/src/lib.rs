//! `intentd` tells a search engine what a query is for.
//!
//! `service` answers requests and knows no protocol. `http` and `grpc` are thin adapters over it,
//! and `inference` is what they share of the Open Inference Protocol. `transport` owns the sockets,
//! `versions` decides what is loaded, and `startup` puts them together.

mod allocator;
mod backend;
mod capture;
#[cfg(test)]
mod device_failure;
mod flags;
mod grpc;
mod http;
mod inference;
mod logging;
mod metrics;
mod secret;
mod service;
mod shutdown;
mod spans;
mod startup;
mod transport;
mod versions;

pub use allocator::Allocator;
#[cfg(feature = "fuzzing")]
pub use http::properties::check;
pub use startup::run;
