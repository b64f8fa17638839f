//! Finds due turns, claims them, and has each taken one step further. A turn found after a crash goes the same way.

use super::{
    Manager,
    exchange::Exchange,
    jobs::Jobs,
    people::{self, Admins},
    worker::Worker,
};
use crate::{chat::*, store::*};
use futures_util::FutureExt;
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    panic::AssertUnwindSafe,
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

/// How often the store is searched for work that no wake-up announced.
const SWEEP: Duration = Duration::from_secs(1);

pub(super) struct Scheduler {
    workers: Workers<(ConversationId, Lane)>,
    /// The turns that this process is working on, each with the means to stop it.
    active: Mutex<HashMap<RunKey, CancellationToken>>,
    /// The meters' readings of turns that the database has interrupted, until they are claimed again.
    interrupted: Mutex<HashMap<RunKey, Usage>>,
    /// A turn of the work lane takes one before it is claimed, whatever brought it about.
    slots: Semaphore,
    counts: Mutex<SlotCounts>,
    most_slots: usize,
    /// Set once it hears of `/stop`.
    running: OnceLock<Weak<Manager>>,
}

#[derive(Default)]
struct SlotCounts {
    wanted: usize,
    /// More than `wanted` after the limit was lowered, until enough runs have ended.
    existing: usize,
}

impl Scheduler {
    pub fn new(runs: usize, most_slots: usize) -> Self {
        let (workers, active, interrupted, counts, running) = Default::default();
        let scheduler = Self { workers, active, interrupted, slots: Semaphore::new(0), counts, most_slots, running };
        scheduler.allow_runs(runs);
        scheduler
    }

    pub fn allow_runs(&self, runs: usize) {
        let mut counts = self.counts.lock();
        counts.wanted = runs.min(self.most_slots).clamp(1, Semaphore::MAX_PERMITS);
        self.slots.add_permits(counts.wanted.saturating_sub(counts.existing));
        counts.existing = counts.existing.max(counts.wanted);
        counts.existing -= self.slots.forget_permits(counts.existing - counts.wanted);
    }

    /// Commits a step that has queued a message. If nothing is in the message's way, the lane's worker goes on in the
    /// same step, which saves a commit. `ClaimLost` means that the worker failed, and that the step may not be stored.
    pub async fn commit_with_claim(&self, mut step: Step) -> Result<()> {
        let (conversation, key) = (&step.conversation, (step.conversation.id.clone(), Lane::Work));
        let is_next = conversation.queue.messages == 1 && conversation.lane(Lane::Work).next().is_none();
        let is_free = is_next && self.slots.available_permits() > 0 && !self.workers.is_busy(&key);
        let Some(manager) = self.running.get().filter(|_| is_free).and_then(Weak::upgrade) else {
            return step.commit().await;
        };
        let committed = step.committed();
        manager.wake_with(key.0, Lane::Work, Some(Box::new(step)));
        committed.await.map_err(|_| StoreError::ClaimLost)
    }

    /// `None` once the process is draining.
    async fn slot(&self) -> Option<SemaphorePermit<'_>> {
        loop {
            if let Some(slot) = self.unless_surplus(self.slots.acquire().await.ok()?) {
                return Some(slot);
            }
        }
    }

    fn free_slot(&self) -> Option<SemaphorePermit<'_>> {
        self.unless_surplus(self.slots.try_acquire().ok()?)
    }

    fn unless_surplus<'a>(&self, slot: SemaphorePermit<'a>) -> Option<SemaphorePermit<'a>> {
        let mut counts = self.counts.lock();
        if counts.existing <= counts.wanted {
            return Some(slot);
        }
        counts.existing -= 1;
        slot.forget();
        None
    }
}

impl Manager {
    /// Works until `stop`, then gives running turns a bounded time to finish. Fails if the database becomes too new.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) -> Result<()> {
        let mut wakes = self.store.bus().wakes();
        let _ = self.scheduler.running.set(Arc::downgrade(&self));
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
        // The settings may have changed while the process was down.
        if !self.channels.is_empty() {
            let store = self.store.clone();
            tokio::spawn(async move {
                if let Err(error) = people::queue_access_checks(&store, None).await {
                    tracing::warn!(%error, "those who have lost access are stopped at their next step, and not at once");
                }
            });
        }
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
        self.wake_with(id, lane, None)
    }

    /// The worker begins in the `open` step, if there is one.
    fn wake_with(self: &Arc<Self>, id: ConversationId, lane: Lane, open: Option<Box<Step>>) {
        // `goalpost chat` runs without the channels, and leaves their turns to `serve`.
        if self.channels.is_empty() && !Address::of(&id).is_session() {
            return;
        }
        let (manager, open) = (self.clone(), Mutex::new(open));
        self.scheduler.workers.wake((id.clone(), lane), move || {
            let (manager, id, open) = (manager.clone(), id.clone(), open.lock().take());
            async move {
                let outcome = match open {
                    Some(step) => Box::pin(manager.work_in(*step, lane)).await,
                    None => manager.work(&id, lane).await,
                };
                match outcome {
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
                Lane::Work => match self.scheduler.slot().await {
                    None => return Ok(()),
                    slot => slot,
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

    /// It never waits with the step open. Committed without a claim, the step wakes the worker again.
    async fn work_in(&self, step: Step, lane: Lane) -> Result<()> {
        let Some(slot) = self.scheduler.free_slot() else { return step.commit().await };
        match step.claim(lane).await? {
            Next::Claimed(step, journal) => self.work_on(*step, &journal, Some(slot)).await,
            Next::NotBefore(_) | Next::Nothing => Ok(()),
        }
    }

    /// `step` makes the claim.
    async fn work_on(&self, step: Step, journal: &Journal, _slot: Option<SemaphorePermit<'_>>) -> Result<()> {
        let interrupted = &self.scheduler.interrupted;
        journal.meter.raise_to(interrupted.lock().remove(&journal.key).unwrap_or_default());
        let outcome = self.advance_turn(step, journal).await;
        let used = journal.meter.reading();
        if matches!(outcome, Err(StoreError::Database(_))) && used != Usage::default() {
            interrupted.lock().insert(journal.key.clone(), used);
        }
        outcome
    }

    async fn advance_turn(&self, mut step: Step, journal: &Journal) -> Result<()> {
        // This step may be the turn's last.
        journal.book_metered(&mut step).await?;
        // Registered before the claim commits, so that no `/stop` falls between the two.
        let stop = CancellationToken::new();
        self.scheduler.active.lock().insert(journal.key.clone(), stop.clone());
        let worker = Worker { journal, stop: &stop, services: &self.services };
        let jobs = Jobs { worker, channels: &self.channels, delivery: &self.delivery, settings: &self.settings };
        let claimed = step.committed();
        let exchange = Exchange::new(step, journal.origin.clone(), self.services());
        let span = tracing::info_span!("turn", turn = %journal.key, conversation = %journal.conversation);
        let advanced = tokio::select! {
            advanced = AssertUnwindSafe(jobs.advance(exchange)).catch_unwind().instrument(span) => advanced,
            lost = self.watch_claim(journal, claimed, &stop) => Ok(Err(lost)),
        };
        self.scheduler.active.lock().remove(&journal.key);
        match advanced {
            Ok(Ok(())) => {}
            Ok(Err(passing)) if !passing.is_lasting() => return Err(passing),
            // A panic, or a record that is missing or unreadable: trying again would change nothing.
            lasting => {
                // The step that made the claim may be the very one that failed.
                let Some((journal, step)) = journal.reclaim().await? else { return Ok(()) };
                let jobs = Jobs { worker: Worker { journal: &journal, ..worker }, ..jobs };
                let mut exchange = Exchange::new(step, journal.origin.clone(), self.services());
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
    async fn watch_claim(
        &self,
        journal: &Journal,
        claimed: oneshot::Receiver<()>,
        stop: &CancellationToken,
    ) -> StoreError {
        if !self.store.is_shared() {
            return std::future::pending().await;
        }
        // Until then a new turn is not in the store, and would seem to be gone.
        let _ = claimed.await;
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
