use clap::Args;
use clap::builder::RangedU64ValueParser;
use intent_classifier::Limits as QueryLimits;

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

    /// The most intents, parents, labels and tokens in a reply, over all its rows
    #[arg(long, env = "INTENTD_MAX_OUTPUT_VALUES", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = 1_000_000)]
    pub max_output_values: usize,

    /// The most requests on a worker or waiting for one
    #[arg(long, env = "INTENTD_MAX_QUEUED_REQUESTS", value_name = "N", value_parser = positive())]
    #[arg(default_value_t = 256)]
    pub max_queued_requests: usize,
}

impl Limits {
    pub fn of_a_query(&self) -> QueryLimits {
        QueryLimits { bytes: self.max_query_bytes, tokens: self.max_query_tokens }
    }
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=u32::MAX.into())
}
