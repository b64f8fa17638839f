//! After a synthesis has timed out: finding out whether a goal was saved after all.

use crate::{
    chat::*,
    gateway::BackendGoal,
    i18n::t,
    manager::{Manager, desk::Desk},
    store::*,
};
use std::time::Duration;

impl Manager {
    pub(super) async fn time_out(
        &self,
        journal: &Journal,
        thread: &ThreadId,
        brief: Brief,
        baseline: Baseline,
    ) -> Result<()> {
        let mut desk = self.desk_for(journal).await?;
        desk.say(t!(desk.lang(), "goal-timeout"));
        let goal_revision = desk.step.thread(thread).await?.goal_revision;
        let until = Time::now() + self.settings.gateway.follow_up.0;
        desk.enqueue(
            Lane::Errand,
            Job::AwaitGoal(LateGoal { thread: thread.clone(), brief, baseline, goal_revision, until }),
        );
        desk.end(journal, Finish::Unknown).await
    }

    pub(in crate::manager) async fn await_goal(
        &self,
        mut desk: Desk<'_>,
        journal: &Journal,
        late: LateGoal,
    ) -> Result<()> {
        let backend = desk.step.thread(&late.thread).await?.backend.clone();
        let reading = desk.read(&late.brief).await?;
        desk.step.commit().await?;
        // `Err`: it is not known whether there is one.
        let found = match (&late.baseline, self.gateway.goals()) {
            (Baseline::Backend(before), Some(goals)) => {
                let is_new = |goal: &BackendGoal| Some(&goal.created_at) != before.as_ref();
                goals.get(&backend).await.map(|goal| goal.filter(is_new).map(|goal| Plan::of(&goal.objective)))
            }
            _ if reading.thread.as_ref().is_none_or(|thread| thread.id != late.thread) => Ok(None),
            // Our own model gets one more try, with all the time that is left.
            _ => {
                let written = tokio::time::timeout(
                    late.until.since(Time::now()),
                    self.write_plan(journal, &reading, &late.brief),
                )
                .await;
                Ok(written.ok().transpose()?.and_then(Result::ok).map(|(plan, _)| plan))
            }
        };

        let mut desk = self.desk_for(journal).await?;
        let lang = desk.lang();
        if desk.step.thread(&late.thread).await?.goal_revision != late.goal_revision {
            return desk.end(journal, Finish::Stop).await;
        }
        let is_overtaken =
            matches!(late.baseline, Baseline::Heard(heard) if heard != desk.step.conversation.messages_heard);
        match found {
            Ok(Some(plan)) if !is_overtaken => desk.announce_late_goal(&late.thread, plan).await?,
            _ if matches!(late.baseline, Baseline::Backend(_)) && Time::now() < late.until => {
                let interval = (self.settings.gateway.follow_up.0 / 10).min(Duration::from_secs(5));
                return desk.put_off(journal, Time::now() + interval).await;
            }
            Ok(_) => drop(desk.say(t!(lang, "goal-late-nothing"))),
            Err(_) => drop(desk.say(t!(lang, "goal-late-unknown"))),
        }
        desk.end(journal, Finish::Stop).await
    }

    /// `/goal`, where the backend may have a goal that we have not seen.
    pub(in crate::manager) async fn show_goal(&self, desk: Desk<'_>, journal: &Journal) -> Result<()> {
        let thread = desk.step.conversation.thread.clone();
        desk.step.commit().await?;
        let found = match (self.gateway.goals(), &thread) {
            (Some(goals), Some(thread)) => goals.get(&thread.backend).await,
            _ => Ok(None),
        };
        let mut desk = self.desk_for(journal).await?;
        let Ok(found) = found else {
            desk.say(t!(desk.lang(), "backend-no-answer"));
            return desk.end(journal, Finish::Refused).await;
        };
        if let (Some(found), Some(read)) = (found, thread) {
            let thread = desk.step.thread(&read.id).await?;
            let is_known = thread.goal.as_ref().is_some_and(|goal| found.has_objective(&goal.plan.objective));
            if !is_known && thread.goal_revision == read.goal_revision {
                desk.put_goal(&read.id, Plan::of(&found.objective), None).await?;
            }
        }
        desk.tell_goal();
        desk.end(journal, Finish::Stop).await
    }
}

impl Desk<'_> {
    async fn announce_late_goal(&mut self, id: &ThreadId, plan: Plan) -> Result<()> {
        let objective = plan.objective.clone();
        self.put_goal(id, plan, None).await?;
        match self.step.conversation.goal().filter(|_| self.thread_id().as_ref() == Some(id)) {
            Some(goal) => self.offer(t!(self.lang(), "goal-late", objective = objective), self.goal_buttons(goal)),
            None => self.say(t!(self.lang(), "goal-moved", objective = objective)),
        };
        Ok(())
    }
}
