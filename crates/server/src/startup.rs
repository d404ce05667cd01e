//! From the flags to a listening server.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use tokio::runtime::{Builder, Runtime};
use tokio_rustls::TlsAcceptor;

use crate::flags::Flags;
use crate::http::Api;
use crate::secret::Secret;
use crate::service::{Catalog, Service};
use crate::shutdown::StopSignals;
use crate::transport::{self, Listener};

/// Serves as the command line says, until it is told to stop.
pub fn run() -> ExitCode {
    let flags = Flags::parse();
    flags.logs.start();
    match start(&flags) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            flags.logs.report_fatal(&error);
            ExitCode::FAILURE
        }
    }
}

fn start(flags: &Flags) -> anyhow::Result<()> {
    transport::install_cryptography();
    let tls = flags.tls.acceptor()?;
    let api_key = Secret::read("INTENTD_API_KEY", flags.access.api_key_file.as_deref())?;
    let admin_token =
        Secret::read("INTENTD_ADMIN_TOKEN", flags.access.admin_token_file.as_deref())?;
    let backends = flags.backend.choose(flags.threads)?;
    let spans = flags.spans.start()?;

    let catalog = Catalog::new(flags.models.default_model.clone());
    let mut service = Service::new(catalog, flags.limits, flags.threads)?;
    (service.api_key, service.spans) = (api_key, spans);
    service.capture = flags.capture.start(&service.metrics.capture)?;
    // These live as long as the process. Leaking them spares every request a reference count
    // that all threads would contend for.
    let service: &Service = Box::leak(service.into());
    let admin = flags.models.follow(service, backends, admin_token)?;
    let api = Box::leak(Api::new(service, admin, flags.access.cors_origins.clone()).into());

    let runtime = runtime(flags.threads).context("cannot start the server's threads")?;
    let served = runtime.block_on(serve(flags, tls, api));
    // Dropping the runtime would wait for workers whose callers have gone.
    runtime.shutdown_background();
    service.capture.as_ref().inspect(|capture| capture.finish());
    service.spans.as_ref().inspect(|spans| spans.flush());
    served
}

fn runtime(threads: usize) -> io::Result<Runtime> {
    // One thread has nobody to steal work from, so it need not pay for a scheduler that can.
    let mut builder = match threads {
        1 => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    builder.worker_threads(threads).max_blocking_threads(threads).enable_all().build()
}

async fn serve(flags: &Flags, tls: Option<TlsAcceptor>, api: &'static Api) -> anyhow::Result<()> {
    let signals = StopSignals::listen().context("cannot listen for signals")?;
    let address = flags.listen;
    let listener = Listener::bind(address, tls)
        .with_context(|| format!("cannot listen on {address} (choose another with --listen)"))?;
    announce(listener.scheme(), listener.address()?);
    signals.run(flags.shutdown, &api.service.health, |stop| listener.serve(api, stop)).await
}

fn announce(scheme: &str, address: SocketAddr) {
    let mut reachable = address;
    if address.ip().is_unspecified() {
        reachable.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    // A closed standard output is no reason not to serve.
    _ = writeln!(
        io::stdout(),
        "Listening on {scheme}://{address}\n\
         Try: curl {scheme}://{reachable}/classify -d '{{\"query\": \"time in lisbon\"}}'\n\
         Or open {scheme}://{reachable}/ in a browser"
    );
}
