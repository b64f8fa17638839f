//! Long polling. A batch is confirmed, by the next poll's offset, only once all of it is stored.

use super::{Telegram, WANTED_UPDATES, api::Failure};
use crate::{
    channel::{ChannelFault, Inlet, SendError},
    chat::backoff,
    i18n::t,
};
use serde_json::Value;
use std::time::Duration;
use teloxide::payloads::{DeleteWebhook, GetUpdates};
use tokio::time::{Instant, sleep, sleep_until};

const FIRST_WAIT: Duration = Duration::from_millis(250);
/// Below a poll's usual length, so that a rival poller keeps showing as conflicts.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
/// A conflict or two is normal just after a restart.
const FAILURES_TO_REPORT: u32 = 3;

impl Telegram {
    /// Polls until a lasting fault.
    pub(super) async fn poll(&self, inlet: &dyn Inlet) -> ChannelFault {
        let deadline =
            self.poll_timeout + (self.poll_timeout / 2).clamp(Duration::from_secs(2), Duration::from_secs(10));
        let (mut offset, mut failures) = (None, 0);
        // A poll that does not wait shows at once that the channel hears.
        let mut patience = Duration::ZERO;
        loop {
            let started = Instant::now();
            let timeout = u32::try_from(patience.as_secs()).ok();
            let request = GetUpdates { offset, limit: None, timeout, allowed_updates: Some(WANTED_UPDATES.into()) };
            let mut wait = backoff(FIRST_WAIT, failures + 1, LONGEST_WAIT);
            let problem = match self.api.call_within::<Vec<Value>, _>(deadline, request).await {
                Ok(batch) => {
                    let next = offset_after(&batch);
                    match self.admit_batch(inlet, batch).await {
                        Ok(()) => {
                            self.health.heard(deadline * 2);
                            if next.is_none() && !patience.is_zero() {
                                // Some mirrors never wait, and must not be polled flat out.
                                sleep_until(started + FIRST_WAIT).await;
                            }
                            (offset, failures, patience) = (next, 0, self.poll_timeout);
                            continue;
                        }
                        Err(problem) => problem,
                    }
                }
                Err(failure @ Failure::NotFound) => return self.fault(&failure),
                Err(failure) if failure.says("webhook is active") => self.remove_webhook().await,
                Err(failure) if failure.says("conflict") => {
                    // A poll that does not wait would always win, and hide the rival.
                    patience = self.poll_timeout;
                    t!(self.lang, "telegram-conflict")
                }
                Err(failure) => {
                    if let Failure::Other(SendError::RateLimited(asked)) = failure {
                        wait = wait.max(asked.min(Duration::from_secs(3600)));
                    }
                    patience = Duration::ZERO;
                    self.fault(&failure).to_string()
                }
            };
            failures += 1;
            tracing::warn!(channel = super::NAME, failures, "{problem}");
            if failures >= FAILURES_TO_REPORT {
                self.health.report(problem);
            }
            sleep(wait).await;
        }
    }

    /// Telegram refuses polls while a webhook is set. Its waiting updates are kept.
    async fn remove_webhook(&self) -> String {
        match self.api.call::<bool>(DeleteWebhook::new()).await {
            Ok(_) => t!(self.lang, "telegram-foreign-webhook"),
            Err(failure) => self.fault(&failure).to_string(),
        }
    }
}

/// An empty batch gives none: all is confirmed by then, and after a quiet week ids may start lower.
fn offset_after(batch: &[Value]) -> Option<i32> {
    let last = batch.iter().rev().find_map(|update| update["update_id"].as_i64())?;
    i32::try_from(last).ok()?.checked_add(1)
}
