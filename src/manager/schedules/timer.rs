//! One timer for all schedules, set by one indexed query. Nothing is held for a schedule that is not due.

use super::fire::{SET_BACK, Trigger, fire};
use crate::{chat::*, manager::Manager, store::*};
use futures_util::{FutureExt, future::join_all};
use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;

/// How soon a change of the clock is noticed, or a schedule whose replica has died.
const LONGEST_SLEEP: Duration = Duration::from_secs(5);
/// How many are fired together, and so can share a commit.
const BATCH: i64 = 8;

impl Manager {
    /// Every replica does this. The schedule's lock lets one of them through.
    pub async fn keep_schedules(self: Arc<Self>, stop: CancellationToken) {
        // Those that have just failed stay first in line, and must not keep the others waiting.
        let mut failed = Vec::new();
        while !stop.is_cancelled() {
            let wait = self.fire_due(&mut failed).await.unwrap_or_else(|error| {
                tracing::warn!(%error, "cannot look for due schedules");
                LONGEST_SLEEP
            });
            if !wait.is_zero() {
                failed.clear();
                stop.run_until_cancelled(tokio::time::timeout(wait, self.store.bus().schedules_changed())).await;
            }
        }
    }

    /// Gives the time until the next is due.
    async fn fire_due(&self, failed: &mut Vec<ScheduleId>) -> Result<Duration> {
        // `goalpost chat` runs without the channels, and leaves their schedules to `serve`.
        let (now, only_sessions) = (Time::now(), self.channels.is_empty());
        let mut next = self.store.next_schedules(only_sessions, now + SET_BACK, BATCH + failed.len() as i64).await?;
        next.retain(|(id, ..)| !failed.contains(id));
        let wait = next.iter().map(|(.., due)| due.since(now)).fold(LONGEST_SLEEP, Duration::min);
        let due = next.into_iter().filter(|(.., due)| *due <= now);
        let firings: Vec<_> = due.map(|(id, chat, _)| self.try_to_fire(id, chat)).collect();
        failed.extend(join_all(firings).await.into_iter().flatten());
        Ok(wait)
    }

    /// Gives the id back if that failed.
    async fn try_to_fire(&self, id: ScheduleId, chat: ConversationId) -> Option<ScheduleId> {
        let firing = fire(&self.store, self.services(), &id, Trigger::Timer);
        // The panic hook has logged a panic.
        let outcome = match AssertUnwindSafe(firing).catch_unwind().await {
            Ok(Err(StoreError::Unreadable(_))) => self.set_aside_schedule(&id, &chat).await,
            Ok(outcome) => outcome,
            Err(_) => return Some(id),
        };
        let error = outcome.err()?;
        tracing::warn!(schedule = %id, %error, "a due schedule could not be started, and will be tried again");
        Some(id)
    }

    async fn set_aside_schedule(&self, id: &ScheduleId, chat: &ConversationId) -> Result<()> {
        let mut step = self.store.step_at(chat, &Address::of(chat)).await?;
        match step.schedule(id).await? {
            None => step.commit().await,
            Some(_) => Err(StoreError::Missing("a record that the schedule needs")),
        }
    }
}
