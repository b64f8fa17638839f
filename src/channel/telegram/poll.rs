//! Long polling. A batch is confirmed, by the next poll's offset, once all of it is stored.

use super::{
    Telegram, WANTED_UPDATES,
    api::Failure,
    backlog::{Backlog, Update},
};
use crate::{
    channel::{ChannelFault, SendError},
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
/// The most that Telegram gives to one poll.
const FULL_BATCH: usize = 100;

struct Batch {
    last_id: Option<i32>,
    updates: Vec<Update>,
}

impl Telegram {
    /// Polls until a lasting fault.
    pub(super) async fn poll(&self, backlog: &Backlog<'_>) -> ChannelFault {
        // A poll that does not wait shows at once that the channel hears.
        let (mut offset, mut patience, mut is_catching_up) = (None, Duration::ZERO, true);
        loop {
            let started = Instant::now();
            let Batch { last_id, updates } = match self.next_batch(offset, patience, is_catching_up).await {
                Ok(batch) => batch,
                Err(fault) => return fault,
            };
            // A first poll brings what was waiting, and so does each poll after a full one.
            is_catching_up &= updates.len() >= FULL_BATCH;
            backlog.store(updates).await;
            self.health.heard(self.poll_deadline() * 2);
            // An empty batch gives no offset: all is confirmed by then, and after a quiet week ids may start lower.
            offset = last_id.and_then(|last| last.checked_add(1));
            if last_id.is_none() && !patience.is_zero() {
                // Some mirrors never wait, and must not be polled flat out.
                sleep_until(started + FIRST_WAIT).await;
            }
            patience = self.poll_timeout;
        }
    }

    /// Rides out passing faults. It is no plain retry: each kind of failure changes the next poll.
    async fn next_batch(
        &self,
        offset: Option<i32>,
        mut patience: Duration,
        was_waiting: bool,
    ) -> Result<Batch, ChannelFault> {
        let mut failures = 0;
        loop {
            failures += 1;
            let mut wait = backoff(FIRST_WAIT, failures, LONGEST_WAIT);
            let problem = match self.poll_once(offset, patience, was_waiting).await {
                Ok(batch) => return Ok(batch),
                Err(failure @ Failure::NotFound) => return Err(self.fault(&failure)),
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
            tracing::warn!(channel = %self.id, failures, "{problem}");
            if failures >= FAILURES_TO_REPORT {
                self.health.report(problem);
            }
            sleep(wait).await;
        }
    }

    async fn poll_once(&self, offset: Option<i32>, patience: Duration, was_waiting: bool) -> Result<Batch, Failure> {
        let timeout = u32::try_from(patience.as_secs()).ok();
        let request = GetUpdates { offset, limit: None, timeout, allowed_updates: Some(WANTED_UPDATES.into()) };
        let polled: Vec<Value> = self.api.call_within(self.poll_deadline(), request).await?;
        let last_id = polled.iter().rev().find_map(id_of);
        let mut updates = Vec::with_capacity(polled.len());
        for update in polled {
            let event = self.read(&update, was_waiting).await?;
            updates.push(Update { body: update, event });
        }
        Ok(Batch { last_id, updates })
    }

    fn poll_deadline(&self) -> Duration {
        self.poll_timeout + (self.poll_timeout / 2).clamp(Duration::from_secs(2), Duration::from_secs(10))
    }

    /// Telegram refuses polls while a webhook is set. Its waiting updates are kept.
    async fn remove_webhook(&self) -> String {
        match self.api.call::<bool>(DeleteWebhook::new()).await {
            Ok(_) => t!(self.lang, "telegram-foreign-webhook", channel = &*self.id),
            Err(failure) => self.fault(&failure).to_string(),
        }
    }
}

fn id_of(update: &Value) -> Option<i32> {
    i32::try_from(update["update_id"].as_i64()?).ok()
}
