use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use intent_classifier::Limits as QueryLimits;

use crate::flags::timeout;

// Whatever is past a limit is refused, never cut. The doc comments are the flags' help.
#[derive(Args, Clone, Copy, Debug)]
pub struct Limits {
    /// The most bytes in a query
    #[arg(long, env = "INTENTD_MAX_QUERY_BYTES", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = QueryLimits::DEFAULT.bytes)]
    pub max_query_bytes: usize,

    /// The most tokens in a query
    #[arg(long, env = "INTENTD_MAX_QUERY_TOKENS", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = QueryLimits::DEFAULT.tokens)]
    pub max_query_tokens: usize,

    /// The most queries in a request
    #[arg(long, env = "INTENTD_MAX_QUERIES", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = 10_000)]
    pub max_queries: usize,

    /// The most bytes in a request's body
    #[arg(long, env = "INTENTD_MAX_BODY_BYTES", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = 4 << 20)]
    pub max_body_bytes: usize,

    /// The most intents, parents, labels, tokens and vectors' numbers in a reply, over all its rows
    #[arg(long, env = "INTENTD_MAX_OUTPUT_VALUES", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = 1_000_000)]
    pub max_output_values: usize,

    /// The most requests on a worker or waiting for one
    #[arg(long, env = "INTENTD_MAX_QUEUED_REQUESTS", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = 1024)]
    pub max_queued_requests: usize,

    /// The most queries in a batch on libtorch. 1 turns batching off [default: 1024 on a GPU, else 64]
    #[arg(long, env = "INTENTD_MAX_BATCH_SIZE", value_name = "N")]
    pub max_batch_size: Option<NonZeroUsize>,

    /// The most tokens in such a batch, padding included [default: 16384 on a GPU, else 1024]
    #[arg(long, env = "INTENTD_MAX_BATCH_TOKENS", value_name = "N")]
    pub max_batch_tokens: Option<NonZeroUsize>,

    /// The most bytes in the bodies of all requests in flight. Small bodies do not count
    #[arg(long, env = "INTENTD_MAX_BUFFERED_BYTES", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = 256 << 20)]
    pub max_buffered_bytes: usize,

    /// The most open connections. Health checks are answered even past it
    #[arg(long, env = "INTENTD_MAX_CONNECTIONS", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = 4096)]
    pub max_connections: usize,

    /// The longest from a request's headers to its answer
    #[arg(long, env = "INTENTD_REQUEST_TIMEOUT", value_name = "TIME", value_parser = timeout)]
    #[arg(default_value = "60s")]
    pub request_timeout: Duration,

    /// The longest a client may take to send its headers, to send its body, or to read a reply
    #[arg(long, env = "INTENTD_CLIENT_TIMEOUT", value_name = "TIME", value_parser = timeout)]
    #[arg(default_value = "30s")]
    pub client_timeout: Duration,

    /// The longest a connection may stay open between requests
    // Proxies commonly keep theirs for 60 seconds, and should be the ones to close.
    #[arg(long, env = "INTENTD_IDLE_TIMEOUT", value_name = "TIME", value_parser = timeout)]
    #[arg(default_value = "75s")]
    pub idle_timeout: Duration,
}

impl Limits {
    pub fn of_a_query(&self) -> QueryLimits {
        QueryLimits { bytes: self.max_query_bytes, tokens: self.max_query_tokens }
    }
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=u32::MAX.into())
}
