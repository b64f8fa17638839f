//! Saving a goal, on the backend first if it keeps goals, and starting its run.

use super::goal_refusal;
use crate::{
    chat::*,
    gateway::{Outcome, Refusal},
    goal,
    i18n::t,
    manager::{Manager, desk::Desk, errands::is_settled, scheduler::persist},
    store::*,
};
use tokio_util::sync::CancellationToken;

pub(super) struct Saving {
    pub thread: Thread,
    pub order: GoalOrder,
}

impl Manager {
    pub(in crate::manager) async fn save_goal(
        &self,
        mut desk: Desk<'_>,
        journal: &Journal,
        mut order: GoalOrder,
        stop: &CancellationToken,
    ) -> Result<()> {
        if !order.attachments.is_empty() {
            desk.step.commit().await?;
            let fetched = self.fetch(journal, std::mem::take(&mut order.attachments)).await?;
            let mut desk = self.desk_for(journal).await?;
            for complaint in fetched.complaints {
                desk.say(complaint);
            }
            order.files.extend(fetched.files);
            return desk.go_on(journal, Job::SaveGoal(order)).await;
        }
        let thread = desk.step.conversation.bind().clone();
        self.mirror_goal(desk, journal, Saving { thread, order }, stop).await
    }

    pub(super) async fn mirror_goal(
        &self,
        desk: Desk<'_>,
        journal: &Journal,
        mut saving: Saving,
        stop: &CancellationToken,
    ) -> Result<()> {
        let Some(goals) = self.gateway.goals() else {
            if desk.model().is_none() {
                return desk.end_refused(journal, GoalRefusal::NoModel).await;
            }
            return self.adopt_goal(desk, journal, saving, false, stop).await;
        };
        let budget =
            saving.thread.goal.as_ref().filter(|_| saving.order.is_resumed).map_or(desk.budget(), |goal| goal.budget);
        desk.step.commit().await?;
        let (backend, objective) = (&mut saving.thread.backend, &saving.order.plan.objective);
        let outcome = match self.ensure_thread(backend).await {
            Ok(()) => goals.put(backend, objective, saving.order.continuations.unwrap_or(budget.continuations)).await,
            Err(refusal) => Outcome::Refused(refusal),
        };
        let is_saved = match outcome {
            Outcome::Done(_) => true,
            Outcome::Unknown => {
                goals.get(backend).await.is_ok_and(|goal| goal.is_some_and(|goal| goal.has_objective(objective)))
            }
            Outcome::Refused(refusal) => {
                let refusal = if refusal == Refusal::Denied { GoalRefusal::Rejected } else { goal_refusal(refusal) };
                return self.desk_for(journal).await?.end_refused(journal, refusal).await;
            }
        };
        if is_saved {
            return self.commit_goal(journal, saving, stop).await;
        }
        let mut desk = self.desk_for(journal).await?;
        desk.step.thread(&saving.thread.id).await?.backend = saving.thread.backend;
        desk.say(t!(desk.lang(), "goal-timeout"));
        desk.end(journal, Finish::Unknown).await
    }

    /// Records a goal that the backend has saved. If the binding cannot be read at once, the run is not started.
    pub(super) async fn commit_goal(&self, journal: &Journal, saving: Saving, stop: &CancellationToken) -> Result<()> {
        match self.desk_for(journal).await {
            Err(StoreError::Database(error)) => {
                tracing::warn!(%error, "the binding could not be read again after a goal was saved");
                self.adopt_goal(persist(|| self.desk_for(journal)).await?, journal, saving, true, stop).await
            }
            desk => self.adopt_goal(desk?, journal, saving, false, stop).await,
        }
    }

    /// The save, its confirmation and the run's key are one step, so `/new` comes either before all or after all.
    async fn adopt_goal(
        &self,
        mut desk: Desk<'_>,
        journal: &Journal,
        saving: Saving,
        is_unsure: bool,
        stop: &CancellationToken,
    ) -> Result<()> {
        let Saving {
            thread: Thread { id, backend, .. },
            order: GoalOrder { plan, files, continuations, start, is_resumed, .. },
        } = saving;
        let (lang, objective) = (desk.lang(), plan.objective.clone());
        let Turn { epoch, is_stopped, .. } = *journal.turn(&mut desk.step)?;
        desk.step.thread(&id).await?.backend = backend;
        if !is_resumed {
            desk.put_goal(&id, plan, continuations).await?;
        }
        if is_unsure || epoch != desk.step.conversation.epoch {
            desk.say(t!(lang, "goal-moved", objective = objective));
            return desk.end(journal, Finish::Cancelled).await;
        }
        desk.say(if is_resumed { t!(lang, "goal-resumed") } else { t!(lang, "goal-saved", objective = &*objective) });
        if is_stopped || !start {
            if is_stopped {
                desk.say(t!(lang, "goal-not-started"));
            }
            return desk.end(journal, Finish::Stop).await;
        }
        let thread = desk.step.thread(&id).await?;
        let revision = thread.goal_revision;
        let Some(goal) = thread.goal.as_mut() else { return desk.end(journal, Finish::Cancelled).await };
        let has_begun = goal.state != GoalState::Saved;
        if has_begun && goal::is_spent(goal) {
            goal.spent = Spent::default();
        }
        let goes_on = has_begun && self.gateway.goals().is_none();
        let prompt = if goes_on { goal::continuation(goal) } else { Prompt { text: objective, files, hidden: false } };
        // The objective is not the answer to a question that is open.
        desk.drop_question().await?;
        Box::pin(self.begin(desk, journal, Input::Prompt(prompt), RunMode::GoalStart { revision }, stop)).await
    }

    pub(in crate::manager) async fn drop_goal(
        &self,
        mut desk: Desk<'_>,
        journal: &Journal,
        id: ThreadId,
    ) -> Result<()> {
        let backend = desk.step.thread(&id).await?.backend.clone();
        desk.step.commit().await?;
        let is_done = match self.gateway.goals() {
            Some(goals) => is_settled(&goals.delete(&backend).await),
            None => true,
        };
        self.desk_for(journal).await?.end_chore(journal, is_done).await
    }
}
