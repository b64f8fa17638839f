//! What has to be so on the backend before a run is requested.

use super::Manager;
use crate::{chat::*, gateway::*, i18n::t, store::*};

impl Manager {
    pub(super) async fn prepare(&self, request: &mut RunRequest) -> Result<Result<(), Refusal>> {
        if let Err(refusal) = self.ensure_owner(request).await? {
            return Ok(Err(refusal));
        }
        if let Err(refusal) = self.ensure_thread(&mut request.thread.backend).await {
            return Ok(Err(refusal));
        }
        self.check_goal(request).await
    }

    /// An imported thread is the default user's, whose memory all such threads would share.
    async fn ensure_owner(&self, request: &mut RunRequest) -> Result<Result<(), Refusal>> {
        let RunRequest { journal, thread, run, .. } = request;
        if thread.backend.owner.is_some() {
            return Ok(Ok(()));
        }
        let owner = self.store.conversation(&journal.conversation).await?.ok_or(StoreError::ClaimLost)?.owner();
        match self.gateway.hand_over(&thread.backend, &owner).await {
            // A thread that is gone is replaced when the run is refused.
            Outcome::Done(()) | Outcome::Refused(Refusal::ThreadMissing) => thread.backend.owner = Some(owner),
            Outcome::Refused(refusal) => return Ok(Err(refusal)),
            Outcome::Unknown => return Ok(Err(Refusal::Unreachable)),
        }
        // Stored before the run is requested, which after a crash only its owner could find.
        let mut step = journal.step().await?;
        step.conversation.has_shared_memory |= run.after > 0;
        step.thread(&thread.id).await?.backend = thread.backend.clone();
        step.commit().await.map(Ok)
    }

    pub(super) async fn ensure_thread(&self, thread: &mut BackendThread) -> Result<(), Refusal> {
        if !thread.exists {
            match self.gateway.create_thread(thread).await {
                Outcome::Done(()) => thread.exists = true,
                Outcome::Refused(refusal) => return Err(refusal),
                // Whether or not the thread was made, nothing has been asked of it.
                Outcome::Unknown => return Err(Refusal::Unreachable),
            }
        }
        Ok(())
    }

    /// A goal that is gone after a run counts as met, so one that the backend lacks before the run is paused.
    async fn check_goal(&self, request: &mut RunRequest) -> Result<Result<(), Refusal>> {
        let RunRequest { journal, run, thread, .. } = request;
        let was_just_saved = matches!(run.mode, RunMode::GoalStart { .. }) && run.requests == 1;
        let pursued = thread.goal.as_ref().filter(|goal| goal.state == GoalState::Running && !was_just_saved);
        let (Some(goals), Some(ours)) = (self.gateway.goals(), pursued) else { return Ok(Ok(())) };
        match goals.get(&thread.backend).await {
            Ok(Some(theirs)) if theirs.has_objective(&ours.plan.objective) => return Ok(Ok(())),
            Ok(_) => {}
            Err(refusal) => return Ok(Err(refusal)),
        }
        let mut desk = self.desk_for(journal).await?;
        if desk.step.thread(&thread.id).await?.goal_revision == thread.goal_revision {
            // Not `halt_goal`, which would also remove a goal that someone has set there in its place.
            thread.goal = desk.move_goal(&thread.id, GoalState::Halted(Halt::Paused)).await?;
            desk.say(t!(desk.lang(), "goal-cleared-elsewhere"));
        }
        desk.step.commit().await.map(Ok)
    }
}
