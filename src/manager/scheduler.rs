//! Finds due turns, claims them, and has each taken one step further. A turn found after a crash goes the same way.

use super::{Manager, exchange::Exchange, jobs::Jobs, people::Admins, worker::Worker};
use crate::{chat::*, store::*};
use futures_util::FutureExt;
use parking_lot::Mutex;
use std::{collections::HashMap, panic::AssertUnwindSafe, sync::Arc, time::Duration};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

/// How often the store is searched for work that no wake-up announced.
const SWEEP: Duration = Duration::from_secs(1);

pub(super) struct Scheduler {
    workers: Workers<(ConversationId, Lane)>,
    /// The turns that this process is working on, each with the means to stop it.
    active: Mutex<HashMap<RunKey, CancellationToken>>,
    /// A turn of the work lane takes one before it is claimed, whatever brought it about.
    slots: Arc<Semaphore>,
    slot_count: Mutex<usize>,
    most_slots: usize,
}

impl Scheduler {
    pub fn new(runs: usize, most_slots: usize) -> Self {
        let (workers, active, slot_count) = Default::default();
        let scheduler = Self { workers, active, slots: Arc::new(Semaphore::new(0)), slot_count, most_slots };
        scheduler.allow_runs(runs);
        scheduler
    }

    /// A lower limit is reached as runs end.
    pub fn allow_runs(&self, runs: usize) {
        let wanted = runs.min(self.most_slots).clamp(1, u32::MAX as usize >> 3);
        let had = std::mem::replace(&mut *self.slot_count.lock(), wanted);
        self.slots.add_permits(wanted.saturating_sub(had));
        let surplus = had.saturating_sub(wanted);
        let in_use = surplus - self.slots.forget_permits(surplus);
        if in_use > 0 {
            let returned = self.slots.clone().acquire_many_owned(in_use as u32);
            tokio::spawn(returned.map(|permits| permits.map(|permits| permits.forget())));
        }
    }
}

impl Manager {
    /// Works until `stop`, then gives running turns a bounded time to finish. Fails if the database becomes too new.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) -> Result<()> {
        let mut wakes = self.store.bus().wakes();
        let mut sweep = tokio::time::interval(SWEEP);
        sweep.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let drained = async {
            stop.cancelled().await;
            self.scheduler.slots.close();
            if tokio::time::timeout(self.settings().server.drain.0, self.scheduler.workers.finished()).await.is_err() {
                tracing::warn!("some turns are unfinished; they go on after the next start, or on another replica");
            }
        };
        let mut drained = std::pin::pin!(drained);
        loop {
            tokio::select! {
                () = &mut drained => return Ok(()),
                _ = sweep.tick(), if !stop.is_cancelled() => match self.sweep().await {
                    Err(StoreError::NewerFormat) => return Err(StoreError::NewerFormat),
                    Err(error) => tracing::warn!(%error, "cannot look for work"),
                    Ok(()) => {}
                },
                wake = wakes.recv() => match wake {
                    Ok(Wake::Turn(id, lane)) if !stop.is_cancelled() => self.wake(id, lane),
                    Ok(Wake::Stop(key)) => {
                        self.scheduler.active.lock().get(&key).into_iter().for_each(CancellationToken::cancel)
                    }
                    _ => {}
                },
            }
        }
    }

    async fn sweep(self: &Arc<Self>) -> Result<()> {
        self.store.check_format().await?;
        for lane in [Lane::Work, Lane::Background] {
            let due = self.store.due_turns(lane).await?.into_iter();
            due.filter(|id| !self.scheduler.workers.is_busy(&(id.clone(), lane))).for_each(|id| self.wake(id, lane));
        }
        Ok(())
    }

    fn wake(self: &Arc<Self>, id: ConversationId, lane: Lane) {
        // `goalpost chat` runs without the channels, and leaves their turns to `serve`.
        if self.channels.is_empty() && !Address::of(&id).is_session() {
            return;
        }
        let manager = self.clone();
        self.scheduler.workers.wake((id.clone(), lane), move || {
            let (manager, id) = (manager.clone(), id.clone());
            async move {
                match manager.work(&id, lane).await {
                    Ok(()) => {}
                    Err(StoreError::ClaimLost) => {
                        tracing::info!(conversation = %id, "a turn is no longer this process's")
                    }
                    Err(error) => tracing::error!(conversation = %id, %error, "a step failed, and will be tried again"),
                }
            }
        });
    }

    async fn work(&self, id: &ConversationId, lane: Lane) -> Result<()> {
        loop {
            let slot = match lane {
                Lane::Work => match self.scheduler.slots.acquire().await {
                    Ok(slot) => Some(slot),
                    Err(_draining) => return Ok(()),
                },
                Lane::Background => None,
            };
            // Boxed, so that a conversation that waits for a slot holds next to no memory.
            let wait = match Box::pin(self.store.claim(id, lane)).await? {
                Next::Claimed(step, journal) => return Box::pin(self.work_on(*step, &journal, slot)).await,
                Next::NotBefore(due) if due.since(Time::now()) <= SWEEP => due.since(Time::now()),
                Next::NotBefore(_) | Next::Nothing => return Ok(()),
            };
            drop(slot);
            tokio::time::sleep(wait).await;
        }
    }

    /// `step` makes the claim.
    async fn work_on(&self, step: Step, journal: &Journal, _slot: Option<SemaphorePermit<'_>>) -> Result<()> {
        // Registered before the claim commits, so that no `/stop` falls between the two.
        let stop = CancellationToken::new();
        self.scheduler.active.lock().insert(journal.key.clone(), stop.clone());
        let worker = Worker { journal, stop: &stop, services: &self.services };
        let jobs = Jobs { worker, channels: &self.channels, delivery: &self.delivery, settings: &self.settings };
        let exchange = Exchange::new(step, journal.origin.clone(), self.services());
        let span = tracing::info_span!("turn", turn = %journal.key, conversation = %journal.conversation);
        let advanced = tokio::select! {
            advanced = AssertUnwindSafe(jobs.advance(exchange)).catch_unwind().instrument(span) => advanced,
            lost = self.watch_claim(journal, &stop) => Ok(Err(lost)),
        };
        self.scheduler.active.lock().remove(&journal.key);
        match advanced {
            Ok(Ok(())) => {}
            Ok(Err(passing)) if !passing.is_lasting() => return Err(passing),
            // A panic, or a record that is missing or unreadable: trying again would change nothing.
            lasting => {
                let mut exchange = worker.exchange().await?;
                if let Ok(Err(error)) = lasting {
                    tracing::error!(%error, "a turn cannot go on");
                    if matches!(error, StoreError::Unreadable(_)) && journal.lane == Lane::Work {
                        exchange.step.report_unreadable();
                    }
                }
                Box::pin(jobs.set_aside(exchange)).await?
            }
        }
        Box::pin(Admins::new(&self.store, self.services()).warn_of_spending(journal)).await
    }

    /// Without NATS, a `/stop` on another replica shows only in the store.
    async fn watch_claim(&self, journal: &Journal, stop: &CancellationToken) -> StoreError {
        if !self.store.is_shared() {
            return std::future::pending().await;
        }
        loop {
            tokio::time::sleep(2 * SWEEP).await;
            match journal.peek().await {
                Ok(Some(Turn { is_stopped: false, .. })) => {}
                Ok(_) => stop.cancel(),
                Err(StoreError::ClaimLost) => return StoreError::ClaimLost,
                Err(error) => tracing::debug!(%error, "cannot check on a claim"),
            }
        }
    }
}
