//! Telling the operator how far an upgrade has got.

use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(1);

/// The log shows this target at every level, and in every subcommand.
pub fn report(line: &str) {
    tracing::info!(target: "upgrade", "{line}");
}

/// Reports the first line at once, and then one a second at most.
#[derive(Default)]
pub struct Progress {
    reported_at: Option<Instant>,
}

impl Progress {
    pub fn report(&mut self, line: &str) {
        if self.reported_at.is_none_or(|at| at.elapsed() >= INTERVAL) {
            self.reported_at = Some(Instant::now());
            report(line);
        }
    }
}
