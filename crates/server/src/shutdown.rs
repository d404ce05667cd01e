//! Stopping on Ctrl-C or SIGTERM without dropping a request.

use std::io;
use std::time::Duration;

use anyhow::bail;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::oneshot;

/// Within the 30 seconds that Kubernetes allows before it kills a pod.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(25);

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

    /// Runs a server until a signal comes, tells it to stop, and waits for it to finish. A second
    /// signal, or [`DRAIN_TIMEOUT`], ends the wait, so a stalled client cannot keep the process up.
    pub async fn run_until_drained<Server: Future<Output = io::Result<()>>>(
        mut self,
        start: impl FnOnce(oneshot::Receiver<()>) -> Server,
    ) -> anyhow::Result<()> {
        let (stop, stopped) = oneshot::channel();
        let out_of_patience = async {
            self.next().await;
            tracing::info!("finishing the requests in flight; signal again to stop at once");
            _ = stop.send(());
            _ = tokio::time::timeout(DRAIN_TIMEOUT, self.next()).await;
        };
        tokio::select! {
            served = start(stopped) => Ok(served?),
            () = out_of_patience => bail!("stopped with requests unfinished"),
        }
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
        }
    }
}
