//! Stopping: at once on Ctrl-C, and on SIGTERM without failing a request.

use std::io;
use std::time::Duration;

use anyhow::bail;
use clap::Args;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::oneshot;
use tokio::time::sleep;

use crate::flags::duration;
use crate::service::Health;

// Together the defaults fit in the 30 seconds that Kubernetes allows before it kills a pod.
#[derive(Args, Clone, Copy, Debug)]
pub struct ShutdownFlags {
    /// How long to keep serving after SIGTERM, while load balancers notice that /readyz fails
    #[arg(long, env = "INTENTD_SHUTDOWN_DELAY", value_name = "TIME", default_value = "3s")]
    #[arg(value_parser = duration)]
    shutdown_delay: Duration,

    /// How long to wait after that for the requests in flight
    #[arg(long, env = "INTENTD_DRAIN_TIMEOUT", value_name = "TIME", default_value = "25s")]
    #[arg(value_parser = duration)]
    drain_timeout: Duration,
}

pub struct StopSignals {
    interrupt: Signal,
    terminate: Signal,
}

impl StopSignals {
    /// From here on, neither signal kills the process.
    pub fn listen() -> io::Result<Self> {
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
        })
    }

    /// Runs a server until it has drained after SIGTERM, or until Ctrl-C.
    pub async fn run<Server: Future<Output = ()>>(
        mut self,
        flags: ShutdownFlags,
        health: &Health,
        start: impl FnOnce(oneshot::Receiver<()>) -> Server,
    ) -> anyhow::Result<()> {
        let (stop, stopped) = oneshot::channel();
        let out_of_patience = async {
            self.terminate.recv().await;
            health.begin_stopping();
            tracing::info!("stopping: no longer ready, and serving for {:?}", flags.shutdown_delay);
            let drain = async {
                sleep(flags.shutdown_delay).await;
                tracing::info!("closing the port, and finishing the requests in flight");
                _ = stop.send(());
                sleep(flags.drain_timeout).await;
            };
            tokio::select! {
                () = drain => {}
                _ = self.terminate.recv() => {}
            }
        };
        tokio::select! {
            biased;
            () = start(stopped) => Ok(()),
            _ = self.interrupt.recv() => Ok(()),
            () = out_of_patience => bail!(
                "stopped with requests unfinished; to wait longer for them, raise --drain-timeout \
                 and send SIGTERM only once"
            ),
        }
    }
}
