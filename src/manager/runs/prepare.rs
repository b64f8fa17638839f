//! What has to be so on the gateway before a run is requested.

use super::Runs;
use crate::{chat::*, gateway::*, goal::Event, i18n::t, manager::goals::Goals, store::*};

impl Runs<'_> {
    pub(super) async fn prepare(self, gateway: &NamedGateway, request: &mut RunRequest) -> Result<Result<(), Refusal>> {
        if let Err(refusal) = ensure_owner(gateway, request).await? {
            return Ok(Err(refusal));
        }
        if let Err(refusal) = ensure_thread(gateway, &mut request.thread.on_gateway).await {
            return Ok(Err(refusal));
        }
        self.check_goal(gateway, request).await
    }

    /// A goal that is gone after a run counts as met, so one that the gateway lacks before the run is paused.
    async fn check_goal(self, gateway: &NamedGateway, request: &mut RunRequest) -> Result<Result<(), Refusal>> {
        let RunRequest { run, thread, .. } = request;
        let was_just_saved = matches!(run.mode, RunMode::GoalStart { .. }) && run.requests == 1;
        let pursued = thread.pursued_goal().filter(|goal| !was_just_saved || goal.needs_mirroring);
        let (Some(goals), Some(ours)) = (gateway.goals(), pursued) else { return Ok(Ok(())) };
        if ours.needs_mirroring {
            let left = ours.budget.continuations.saturating_sub(ours.spent.continuations);
            match goals.put(&thread.on_gateway, &ours.plan.objective, left).await {
                Outcome::Done(_) => {}
                Outcome::Refused(refusal) => return Ok(Err(refusal)),
                Outcome::Unknown => return Ok(Err(Refusal::Unreachable)),
            }
            let mut step = request.journal.step().await?;
            let stored = step.thread(&thread.id).await?.goal.iter_mut();
            stored
                .filter(|goal| goal.plan.objective == ours.plan.objective)
                .for_each(|goal| goal.needs_mirroring = false);
            return step.commit().await.map(Ok);
        }
        match goals.get(&thread.on_gateway).await {
            Ok(Some(theirs)) if theirs.has_objective(&ours.plan.objective) => return Ok(Ok(())),
            Ok(_) => {}
            Err(refusal) => return Ok(Err(refusal)),
        }
        let mut exchange = self.worker.exchange().await?;
        if exchange.step.thread(&thread.id).await?.goal_revision == thread.goal_revision {
            Goals::of(&mut exchange).apply(&thread.id, Event::Vanished).await?;
            thread.goal.clone_from(&exchange.step.thread(&thread.id).await?.goal);
            exchange.say(exchange.advise("goal-cleared-elsewhere", &[]));
        }
        exchange.commit().await.map(|_| Ok(()))
    }

    /// Binds a thread that the gateway has forgotten to a new one there.
    pub(super) async fn replace_lost_thread(self, gateway: &NamedGateway, request: &mut RunRequest) -> Result<()> {
        let (mut exchange, id) = (self.worker.exchange().await?, &request.run.thread);
        exchange.say(t!(exchange.lang(), "thread-lost"));
        // The gateway's goal went with its thread, and a vanished goal would be read as met.
        if gateway.goals().is_some() {
            Goals::of(&mut exchange).apply(id, Event::Halted(Halt::Requested)).await?;
        }
        let thread = &mut exchange.step.thread(id).await?.on_gateway;
        (thread.id, thread.exists) = (fresh_id(), false);
        request.thread.on_gateway = thread.clone();
        exchange.commit().await.map(drop)
    }
}

/// An imported thread is the default user's, whose memory all such threads would share.
async fn ensure_owner(gateway: &NamedGateway, request: &mut RunRequest) -> Result<Result<(), Refusal>> {
    let RunRequest { journal, thread, run, .. } = request;
    if thread.on_gateway.owner.is_some() {
        return Ok(Ok(()));
    }
    let owner = journal.store.conversation(&journal.conversation).await?.ok_or(StoreError::ClaimLost)?.owner();
    match gateway.hand_over(&thread.on_gateway, &owner).await {
        // A thread that is gone is replaced when the run is refused.
        Outcome::Done(()) | Outcome::Refused(Refusal::ThreadMissing) => thread.on_gateway.owner = Some(owner),
        Outcome::Refused(refusal) => return Ok(Err(refusal)),
        Outcome::Unknown => return Ok(Err(Refusal::Unreachable)),
    }
    // Stored before the run is requested, which after a crash only its owner could find.
    let mut step = journal.step().await?;
    step.conversation.has_shared_memory |= run.after > 0;
    step.thread(&thread.id).await?.on_gateway.update(&thread.on_gateway);
    step.commit().await.map(Ok)
}

pub(in crate::manager) async fn ensure_thread(
    gateway: &NamedGateway,
    thread: &mut GatewayThread,
) -> Result<(), Refusal> {
    if !thread.exists {
        match gateway.create_thread(thread).await {
            Outcome::Done(()) => thread.exists = true,
            Outcome::Refused(refusal) => return Err(refusal),
            // Whether or not the thread was made, nothing has been asked of it.
            Outcome::Unknown => return Err(Refusal::Unreachable),
        }
    }
    Ok(())
}
