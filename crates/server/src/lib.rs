//! The server's modules as a library, so that `fuzz/` can reach the request parsers. Without the
//! `fuzzing` feature it is empty: the program is `main.rs`.
#![cfg(feature = "fuzzing")]
#![allow(dead_code, unused_imports, reason = "only `main.rs` starts the server")]

mod allocator;
mod backend;
mod capture;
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
mod transport;
mod versions;

pub use http::properties::check;
