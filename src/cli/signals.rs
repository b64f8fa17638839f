//! Requests to stop or to reload. Each is caught from when its listener is made, so that none falls between two waits.

use std::io;
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};

/// Ctrl-C.
pub struct Interrupts(#[cfg(unix)] Signal, #[cfg(windows)] CtrlC);

/// Ctrl-C, or a service manager's request.
pub struct Stops(Interrupts, #[cfg(unix)] Signal, #[cfg(windows)] CtrlBreak);

impl Interrupts {
    pub fn listen() -> io::Result<Self> {
        #[cfg(unix)]
        return signal(SignalKind::interrupt()).map(Self);
        #[cfg(windows)]
        return ctrl_c().map(Self);
    }

    pub async fn next(&mut self) {
        self.0.recv().await;
    }
}

impl Stops {
    pub fn listen() -> io::Result<Self> {
        #[cfg(unix)]
        let terminations = signal(SignalKind::terminate())?;
        #[cfg(windows)]
        let terminations = ctrl_break()?;
        Ok(Self(Interrupts::listen()?, terminations))
    }

    pub async fn next(&mut self) {
        tokio::select! {
            () = self.0.next() => {}
            _ = self.1.recv() => {}
        }
    }
}

/// SIGHUP. Windows has none.
pub struct Hangups(#[cfg(unix)] Signal);

impl Hangups {
    pub fn listen() -> io::Result<Self> {
        #[cfg(unix)]
        return signal(SignalKind::hangup()).map(Self);
        #[cfg(windows)]
        return Ok(Self());
    }

    pub async fn next(&mut self) {
        #[cfg(unix)]
        self.0.recv().await;
        #[cfg(windows)]
        std::future::pending().await
    }
}
