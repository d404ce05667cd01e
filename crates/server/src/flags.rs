//! The command line. Every flag is also an environment variable.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use axum::http::HeaderValue;
use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser};

use crate::backend::BackendFlags;
use crate::capture::CaptureFlags;
use crate::http::cors;
use crate::logging::LogFlags;
use crate::service::Limits;
use crate::shutdown::ShutdownFlags;
use crate::spans::SpanFlags;
use crate::transport::TlsFlags;
use crate::versions::ModelFlags;

const MAX_THREADS: u64 = 1024;
const MAX_DURATION: Duration = Duration::from_hours(24);

const EXAMPLE: &str = r#"Example:
  intentd --models support.safetensors --listen 127.0.0.1:9000
  curl http://127.0.0.1:9000/classify -d '{"query": "where is my parcel"}'"#;

/// Tells a search engine what a query is for, over HTTP and gRPC.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLE)]
pub struct Flags {
    #[command(flatten)]
    pub models: ModelFlags,

    /// The IP address and port to listen on. Port 0 picks a free one
    #[arg(long, env = "INTENTD_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    #[arg(value_parser = address)]
    pub listen: SocketAddr,

    /// Threads for connections, and as many again for long work
    #[arg(long, env = "INTENTD_THREADS", value_name = "N", default_value_t = available_cores())]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS))]
    pub threads: usize,

    #[command(flatten)]
    pub backend: BackendFlags,

    #[command(flatten, next_help_heading = "Access")]
    pub access: AccessFlags,

    #[command(flatten)]
    pub tls: TlsFlags,

    #[command(flatten, next_help_heading = "Logs and traces")]
    pub logs: LogFlags,

    #[command(flatten)]
    pub spans: SpanFlags,

    #[command(flatten, next_help_heading = "Capturing queries")]
    pub capture: CaptureFlags,

    #[command(flatten, next_help_heading = "Limits")]
    pub limits: Limits,

    #[command(flatten, next_help_heading = "Stopping")]
    pub shutdown: ShutdownFlags,
}

#[derive(Args, Debug)]
pub struct AccessFlags {
    /// Requires one of the keys in this file, one a line. Or put the key itself in INTENTD_API_KEY
    #[arg(long, env = "INTENTD_API_KEY_FILE", value_name = "FILE")]
    pub api_key_file: Option<PathBuf>,

    /// Turns on /admin, for the tokens in this file. Or put the token in INTENTD_ADMIN_TOKEN
    #[arg(long, env = "INTENTD_ADMIN_TOKEN_FILE", value_name = "FILE")]
    pub admin_token_file: Option<PathBuf>,

    /// The origins whose pages may call the server, separated by commas, or * for any
    #[arg(long, env = "INTENTD_CORS_ORIGINS", value_name = "ORIGINS", value_delimiter = ',')]
    #[arg(value_parser = cors::origin)]
    pub cors_origins: Vec<HeaderValue>,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.parse().map_err(|_| "write an IP address and a port, such as 127.0.0.1:8080, or 0.0.0.0:8080 for every interface")
}

/// Reads a time such as `250ms`, `30s` or `2m`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).ok().filter(|&time| time <= MAX_DURATION);
    time.ok_or("write a time with its unit, such as 250ms or 30s, of at most 24h")
}

pub fn timeout(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|time| time.as_millis() > 0).ok_or("it must be at least 1ms")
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
    fn the_help_has_an_example_that_parses() {
        let help = Flags::command().render_long_help().to_string();
        let example = help.lines().skip_while(|&line| line != "Example:").nth(1).unwrap();
        Flags::try_parse_from(example.split_whitespace()).unwrap();
    }

    #[test]
    fn every_flag_has_an_environment_variable_named_after_it() {
        for flag in Flags::command().get_arguments() {
            let expected = format!("INTENTD_{}", flag.get_long().unwrap().replace('-', "_"));
            assert_eq!(flag.get_env().unwrap(), expected.to_uppercase().as_str());
        }
    }
}
