//! What has to be so on the backend before a run is requested.

use super::Manager;
use crate::{chat::*, gateway::*, i18n::t, store::*};

impl Manager {
    pub(super) async fn prepare(&self, request: &mut RunRequest) -> Result<Result<(), Refusal>> {
        if let Err(refusal) = self.ensure_thread(&mut request.thread.backend).await {
            return Ok(Err(refusal));
        }
        self.check_goal(request).await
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
