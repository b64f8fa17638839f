//! The long-lived tasks. One that fails takes the process with it, so that it is never half alive.

use anyhow::{Error, Result, anyhow};
use futures_util::FutureExt;
use std::{panic::AssertUnwindSafe, time::Duration};
use tokio::{sync::mpsc, time::timeout};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

pub struct Supervisor {
    report: mpsc::Sender<Error>,
    faults: mpsc::Receiver<Error>,
}

pub struct Task {
    name: &'static str,
    stop: CancellationToken,
    handle: AbortOnDropHandle<()>,
}

impl Default for Supervisor {
    fn default() -> Self {
        let (report, faults) = mpsc::channel(1);
        Self { report, faults }
    }
}

impl Supervisor {
    /// Starts a task that winds down by itself once its token is cancelled.
    pub fn spawn<F>(&self, name: &'static str, work: impl FnOnce(CancellationToken) -> F) -> Task
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let stop = CancellationToken::new();
        let (work, report) = (work(stop.clone()), self.report.clone());
        let handle = tokio::spawn(async move {
            let panicked = |_| Err(anyhow!("the {name} panicked, which is a bug; start goalpost again"));
            if let Err(fault) = AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(panicked) {
                let _ = report.try_send(fault);
            }
        });
        Task { name, stop, handle: AbortOnDropHandle::new(handle) }
    }

    /// Starts a task that may be dropped at any point.
    pub fn spawn_endless(&self, name: &'static str, work: impl Future<Output = ()> + Send + 'static) -> Task {
        self.spawn(name, |stop| async move {
            stop.run_until_cancelled(work).await;
            Ok(())
        })
    }

    pub async fn fault(&mut self) -> Error {
        self.faults.recv().await.expect("the supervisor holds a sender")
    }
}

impl Task {
    pub async fn stop(self, within: Duration) {
        self.stop.cancel();
        if timeout(within, self.handle).await.is_err() {
            tracing::warn!("the {} did not stop in time; its work goes on after the next start", self.name);
        }
    }
}

pub async fn infallible(work: impl Future<Output = ()>) -> Result<()> {
    work.await;
    Ok(())
}
