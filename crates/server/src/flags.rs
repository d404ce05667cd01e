//! The command line. Every flag is also an environment variable.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::thread;

use clap::builder::RangedU64ValueParser;
use clap::{Parser, ValueEnum};
use intent_model::DeviceChoice;
use tracing::level_filters::LevelFilter;

use crate::service::Limits;

const MAX_THREADS: u64 = 1024;

const EXAMPLE: &str = r#"Example:
  intentd --models support.safetensors --listen 127.0.0.1:9000
  curl http://127.0.0.1:9000/classify -d '{"query": "where is my parcel"}'"#;

/// Tells a search engine what a query is for, over HTTP.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLE)]
pub struct Flags {
    /// A model file to serve under its stem, in place of the bundled `search` model
    #[arg(long, env = "INTENTD_MODELS", value_name = "FILE")]
    pub models: Option<PathBuf>,

    /// The IP address and port to listen on. Port 0 picks a free one
    #[arg(long, env = "INTENTD_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,

    /// Threads for connections, and as many again for long work
    #[arg(long, env = "INTENTD_THREADS", value_name = "N", default_value_t = available_cores())]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS))]
    pub threads: usize,

    /// What runs the model
    #[arg(long, env = "INTENTD_BACKEND", default_value = "auto")]
    pub backend: BackendChoice,

    /// Where the model runs: auto, cpu, cuda or cuda:N
    #[arg(long, env = "INTENTD_DEVICE", default_value = "auto")]
    pub device: DeviceChoice,

    /// off, error, warn, info, debug or trace. No level logs the text of a query
    #[arg(long, env = "INTENTD_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    pub log_level: LevelFilter,

    #[command(flatten, next_help_heading = "Limits")]
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum BackendChoice {
    /// The engine, unless the device is CUDA
    Auto,
    /// The built-in CPU engine
    Engine,
    /// libtorch, in a build with the `torch` feature
    Torch,
}

/// Follows the container's CPU limit, where there is one.
fn available_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_flag_has_an_environment_variable_named_after_it() {
        for flag in Flags::command().get_arguments() {
            let expected = format!("INTENTD_{}", flag.get_long().unwrap().replace('-', "_"));
            assert_eq!(flag.get_env().unwrap(), expected.to_uppercase().as_str());
        }
    }
}
