//! Logs, on standard error. They never hold a query, a URL or a secret.

use std::io;

use clap::{Args, ValueEnum};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

#[derive(Args, Debug)]
pub struct LogFlags {
    /// off, error, warn, info, debug or trace. Debug adds a line for each request. No level logs
    /// the text of a query
    #[arg(long, env = "INTENTD_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,

    /// The form of a log line
    #[arg(long, env = "INTENTD_LOG_FORMAT", value_name = "FORMAT", default_value = "plain")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum LogFormat {
    Plain,
    Json,
}

impl LogFlags {
    pub fn start(&self) {
        // Below `warn`, other libraries may quote what they send and receive.
        let filter = Targets::new()
            .with_target("intent", self.log_level)
            .with_default(self.log_level.min(LevelFilter::WARN));
        // A failed write would otherwise be reported to the same closed stream, with a panic.
        let lines = fmt::layer().with_writer(io::stderr).log_internal_errors(false);
        let logs = tracing_subscriber::registry().with(filter);
        match self.log_format {
            LogFormat::Plain => logs.with(lines.with_target(false)).init(),
            LogFormat::Json => logs.with(lines.json().flatten_event(true)).init(),
        }
    }

    /// Says why the process is about to exit, even if logs are off.
    pub fn report_fatal(&self, error: &anyhow::Error) {
        if self.log_format == LogFormat::Json && self.log_level != LevelFilter::OFF {
            tracing::error!("{error:#}");
        } else {
            eprintln!("error: {error:#}");
        }
    }
}
