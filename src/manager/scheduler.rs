//! Finds due turns, claims them, and takes each one step further. A turn found after a crash goes the same way.

use super::{Manager, desk::Desk, prompt};
use crate::{chat::*, i18n::t, store::*};
use futures_util::FutureExt;
use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

/// How often the store is searched for work that no wake-up announced.
const SWEEP: Duration = Duration::from_secs(1);
/// A turn that was being worked on at this many deaths in a row is taken for their cause.
const MAX_CRASHES: u32 = 6;

impl Manager {
    /// Works until `stop`, then gives running turns a bounded time to finish.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) {
        let mut wakes = self.store.bus().wakes();
        let mut sweep = tokio::time::interval(SWEEP);
        sweep.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let drained = async {
            stop.cancelled().await;
            if tokio::time::timeout(self.settings.server.drain.0, self.crew.finished()).await.is_err() {
                tracing::warn!("some turns are unfinished; they go on after the next start, or on another replica");
            }
        };
        let mut drained = std::pin::pin!(drained);
        loop {
            tokio::select! {
                () = &mut drained => return,
                _ = sweep.tick(), if !stop.is_cancelled() => self.sweep().await,
                wake = wakes.recv() => match wake {
                    Ok(Wake::Turn(id, lane)) if !stop.is_cancelled() => self.wake(id, lane),
                    Ok(Wake::Stop(key)) => self.active.lock().get(&key).into_iter().for_each(CancellationToken::cancel),
                    _ => {}
                },
            }
        }
    }

    async fn sweep(self: &Arc<Self>) {
        for lane in [Lane::Work, Lane::Errand] {
            match self.store.due_turns(lane).await {
                Ok(due) => due
                    .into_iter()
                    .filter(|id| !self.crew.is_busy(&(id.clone(), lane)))
                    .for_each(|id| self.wake(id, lane)),
                Err(error) => return tracing::warn!(%error, "cannot look for work"),
            }
        }
    }

    fn wake(self: &Arc<Self>, id: ConversationId, lane: Lane) {
        let manager = self.clone();
        self.crew.wake((id.clone(), lane), move || {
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
        let (step, journal) = loop {
            match self.store.claim(id, lane).await? {
                Next::Claimed(step, journal) => break (step, journal),
                Next::NotBefore(due) if due.since(Time::now()) <= SWEEP => {
                    tokio::time::sleep(due.since(Time::now())).await
                }
                Next::NotBefore(_) | Next::Nothing => return Ok(()),
            }
        };
        // `goalpost chat` runs without the channels, and leaves their turns to `serve`.
        if self.channels.is_empty() && !journal.origin.address.is_session() {
            return Ok(());
        }
        // Registered before the claim commits, so that no `/stop` falls between the two.
        let stop = CancellationToken::new();
        self.active.lock().insert(journal.key.clone(), stop.clone());
        let desk = self.desk(*step, journal.origin.clone());
        let span = tracing::info_span!("turn", turn = %journal.key, conversation = %id);
        let advanced = tokio::select! {
            advanced = AssertUnwindSafe(self.advance(desk, &journal, &stop)).catch_unwind().instrument(span) => advanced,
            lost = self.watch_claim(&journal, &stop) => Ok(Err(lost)),
        };
        self.active.lock().remove(&journal.key);
        if let Ok(Err(error @ (StoreError::Unreadable(_) | StoreError::Missing(_)))) = &advanced {
            tracing::error!(%error, "a turn cannot go on");
        }
        match advanced {
            Ok(Ok(())) => {}
            Ok(Err(passing @ (StoreError::Database(_) | StoreError::ClaimLost))) => return Err(passing),
            // A panic, or a record that is missing or unreadable: trying again would change nothing.
            Ok(Err(_)) | Err(_) => Box::pin(self.desk_for(&journal).await?.set_aside(&journal)).await?,
        }
        Box::pin(self.warn_of_spending(&journal)).await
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

    /// `desk` holds the step that makes the claim.
    async fn advance(&self, mut desk: Desk<'_>, journal: &Journal, stop: &CancellationToken) -> Result<()> {
        let turn = journal.turn(&mut desk.step)?.clone();
        if turn.crashes >= MAX_CRASHES {
            return Box::pin(desk.set_aside(journal)).await;
        }
        if turn.is_stopped {
            stop.cancel();
        }
        let needs_its_binding = journal.lane == Lane::Work && !turn.job.is_chore() && !matches!(turn.job, Job::Run(_));
        if needs_its_binding && (turn.is_stopped || turn.epoch != desk.step.conversation.epoch) {
            return desk.end(journal, Finish::Cancelled).await;
        }
        // Boxed one by one, so that a turn holds the memory of its own job only.
        let job = match turn.job {
            Job::Chat { messages, mode } => self.take_up(desk, journal, messages, mode, stop).boxed(),
            Job::Ask { input, mode } => self.begin(desk, journal, input, mode, stop).boxed(),
            Job::Run(run) => self.drive(desk, journal, run, false, stop).boxed(),
            Job::Judge { goal_revision } => self.judge(desk, journal, goal_revision, stop).boxed(),
            Job::Synthesize { brief } => self.synthesize(desk, journal, brief, stop).boxed(),
            Job::SaveGoal(order) => self.save_goal(desk, journal, order, stop).boxed(),
            Job::DropGoal { thread } => self.drop_goal(desk, journal, thread).boxed(),
            Job::ShowGoal => self.show_goal(desk, journal).boxed(),
            Job::AwaitGoal(late) => self.await_goal(desk, journal, late).boxed(),
            Job::Compact => self.compact(desk, journal, stop).boxed(),
            Job::Expire { pause } => desk.expire(journal, pause).boxed(),
            Job::Inquire { topic } => self.inquire(desk, journal, topic).boxed(),
            Job::Choose { topic, name, is_new } => self.settle_choice(desk, journal, topic, name, is_new).boxed(),
            Job::Skill { name, text, suggestion } => self.skill(desk, journal, name, text, suggestion).boxed(),
            Job::Erase { threads } => self.erase_threads(desk, journal, threads).boxed(),
            Job::EraseMemory { is_promised } => self.erase_memory(desk, journal, is_promised).boxed(),
            Job::Pair { code, approve } => self.pair(desk, journal, code, approve).boxed(),
        };
        job.await
    }

    async fn take_up(
        &self,
        mut desk: Desk<'_>,
        journal: &Journal,
        messages: Vec<Message>,
        mode: RunMode,
        stop: &CancellationToken,
    ) -> Result<()> {
        // A command that came in parts, as a cut paste or an album, is whole now.
        if let Some(first) = messages.first().filter(|first| first.may_continue && first.forwarded_from.is_none())
            && let Parsed::Command(command) =
                parse(&messages.iter().map(|message| &*message.text).collect::<Vec<_>>().join("\n"))
        {
            journal.remove(&mut desk.step)?;
            let attachments = messages.iter().flat_map(|message| message.attachments.clone()).collect();
            let then = Box::pin(desk.command(command, Message { attachments, ..first.clone() })).await?;
            desk.settle(then);
            desk.wake(Lane::Work);
            return desk.step.commit().await;
        }
        if messages.iter().flat_map(prompt::attachments).next().is_some() {
            desk.step.commit().await?;
            return Box::pin(self.gather(journal, messages, mode)).await;
        }
        let prompt = Prompt::text(prompt::compose(&journal.origin, &messages));
        self.begin(desk, journal, Input::Prompt(prompt), mode, stop).await
    }
}

impl Desk<'_> {
    async fn set_aside(mut self, journal: &Journal) -> Result<()> {
        tracing::error!(turn = %journal.key, "a turn was set aside: it failed, or kept crashing the process");
        let finish = self.fail(Failure::Internal);
        if let Some(thread) = self.thread_id().filter(|_| journal.lane == Lane::Work) {
            self.halt_goal(&thread, Halt::RunFailed, Some(t!(self.lang(), "goal-ended-run-failed"))).await?;
        }
        self.end(journal, finish).await
    }
}

/// Repeats a step while the database is away, so that what a run produced is not paid for twice.
pub(super) async fn persist<T, F: Future<Output = Result<T>>>(mut step: impl FnMut() -> F) -> Result<T> {
    for failures in 1..60 {
        match step().await {
            Err(StoreError::Database(error)) => tracing::warn!(%error, "a step could not be stored; trying again"),
            other => return other,
        }
        tokio::time::sleep(backoff(Duration::from_millis(100), failures, Duration::from_secs(5))).await;
    }
    step().await
}
