//! `intentd` tells a search engine what a query is for.
//!
//! [`service`] answers requests and knows no protocol. [`http`] is a thin adapter over it.
#![forbid(unsafe_code)]

mod flags;
mod http;
mod loading;
mod metrics;
mod service;
mod shutdown;

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

use crate::flags::Flags;
use crate::metrics::Metrics;
use crate::service::{Catalog, Service};
use crate::shutdown::StopSignals;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let flags = Flags::parse();
    tracing_subscriber::fmt().with_max_level(flags.log_level).with_writer(io::stderr).init();
    match run(&flags) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(flags: &Flags) -> anyhow::Result<()> {
    let metrics = Metrics::new()?;
    let catalog = Catalog::new(loading::load_model(flags, &metrics)?);
    // The service lives as long as the process. Leaking it spares every request a reference
    // count that all threads would contend for.
    let service = Box::leak(Box::new(Service::new(catalog, flags.limits, flags.threads, metrics)));

    let runtime = runtime(flags.threads).context("cannot start the server's threads")?;
    runtime.block_on(serve(flags.listen, service))
}

fn runtime(threads: usize) -> io::Result<Runtime> {
    // One thread has nobody to steal work from, so it need not pay for a scheduler that can.
    let mut builder = match threads {
        1 => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    builder.worker_threads(threads).max_blocking_threads(threads).enable_all().build()
}

async fn serve(address: SocketAddr, service: &'static Service) -> anyhow::Result<()> {
    let signals = StopSignals::listen().context("cannot listen for signals")?;
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address} (choose another with --listen)"))?;
    announce(listener.local_addr()?);
    signals.run_until_drained(|stop| http::serve(listener, service, stop)).await
}

fn announce(address: SocketAddr) {
    let mut reachable = address;
    if address.ip().is_unspecified() {
        reachable.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    // A closed standard output is no reason not to serve.
    _ = writeln!(
        io::stdout(),
        "Listening on http://{address}\n\
         Try: curl http://{reachable}/classify -d '{{\"query\": \"time in lisbon\"}}'"
    );
}
