//! Beginning the run of a prompt, a watcher or a goal, in the schedule's own conversation.

use super::{Schedules, speech::NOTHING};
use crate::{
    chat::*,
    goal::Event,
    i18n::t,
    manager::{goals::Goals, pauses::Pauses, runs},
    store::*,
};
use std::path::PathBuf;

impl Schedules<'_> {
    pub(super) async fn start(&mut self, schedule: &mut Schedule, due: Time) -> Result<()> {
        let conversation = &self.exchange.step.conversation;
        if conversation.awaits_words() && !conversation.has_work() {
            let state = schedule.state;
            self.give_up_waiting(schedule).await?;
            if schedule.state != state {
                return Ok(());
            }
        }
        if self.exchange.step.conversation.is_busy() {
            self.skip_overlap(schedule, due);
            return Ok(());
        }
        let earlier = self.prepare_thread(schedule).await?;
        let conversation = &mut self.exchange.step.conversation;
        let after = conversation.bind().view.head;
        conversation.scheduled =
            Some(ScheduledRun { is_open: true, outcome: None, last_notice: None, after, ..earlier });
        schedule.is_running = true;
        // With nothing queued, the run ends with this step, as a failure whose cause has just been said.
        let owner = self.exchange.identify(&schedule.owner).await?;
        if runs::refusal(self.exchange, &owner, true).await?.is_none() {
            let job = self.first_job(schedule, due);
            self.exchange.enqueue(Lane::Work, job);
        }
        Ok(())
    }

    /// A question never expires, so it would hold the schedule up for good.
    async fn give_up_waiting(&mut self, schedule: &mut Schedule) -> Result<()> {
        Pauses::of(self.exchange).withdraw(|_| true).await?;
        Goals::of(self.exchange).apply_here(Event::HaltedQuietly(Halt::Requested)).await?;
        self.exchange.step.conversation.scheduled.get_or_insert_default().is_open = false;
        schedule.is_running = false;
        let reason = t!(schedule.lang, "schedule-unanswered");
        self.record(schedule, ScheduleOutcome::Failed, Some(reason));
        Ok(())
    }

    /// The chat hears of it once for each run that is in the way.
    fn skip_overlap(&mut self, schedule: &mut Schedule, due: Time) {
        let reason = t!(schedule.lang, "schedule-overlap", time = schedule.show_time(due, schedule.lang));
        if !std::mem::replace(&mut self.exchange.step.conversation.scheduled.get_or_insert_default().is_overdue, true) {
            let buttons = vec![schedule.button(schedule.lang, "button-stop", ScheduleAction::Stop)];
            let notice = self.notice(schedule, &reason);
            self.post(Outbound { buttons, is_silent: true, ..notice });
        }
        self.record(schedule, ScheduleOutcome::Skipped, Some(reason));
    }

    /// Gives what the conversation knows of its schedule.
    async fn prepare_thread(&mut self, schedule: &Schedule) -> Result<ScheduledRun> {
        let is_local = self.exchange.gateway().is_local();
        let step = &mut self.exchange.step;
        let earlier = ScheduledRun { is_overdue: false, ..step.conversation.scheduled.take().unwrap_or_default() };
        // The last run's files would pass for this one's work. What people have allowed for good stays allowed.
        if let Some(thread) = step.conversation.thread.as_mut().filter(|_| schedule.order.kind == ScheduleKind::Goal) {
            let mut grants = std::mem::take(&mut thread.grants);
            grants.retain(|grant| !matches!(grant.scope, GrantScope::Goal(_)));
            step.rebind(None).await?;
            step.conversation.bind().grants = grants;
        }
        let thread = step.conversation.bind();
        // The agent sees the run before this one and no more, so that the hundredth costs what the second did.
        if is_local {
            thread.view.floor = thread.view.floor.max(earlier.after.min(thread.view.head));
            thread.view.summary = None;
        }
        if let Some(name) = schedule.workplace.project.clone().filter(|_| thread.project.is_none()) {
            // Its folder is looked up when the run claims it.
            (thread.project, thread.has_been_in_project) = (Some(ThreadProject::new(name, PathBuf::new())), true);
        }
        Ok(earlier)
    }

    fn first_job(&self, schedule: &Schedule, due: Time) -> Job {
        let ScheduleOrder { task, kind, steered_by, plan, .. } = schedule.order.clone();
        if kind == ScheduleKind::Goal {
            let order = GoalOrder::new(plan.unwrap_or_else(|| Plan::of(&task)), true);
            return Job::SaveGoal(GoalOrder { authors: steered_by, ..order });
        }
        let mut prompt = Prompt { authors: steered_by, ..Prompt::text(task) };
        prompt.add_background(&format!(
            "[This is the run for {} of a task that is already scheduled. Do the task now, and do not schedule it]",
            schedule.zone.stamp(due)
        ));
        if kind == ScheduleKind::Watch {
            prompt.add_background(&format!("[If there is nothing new to tell the user, answer only {NOTHING}]"));
            if let Some(report) =
                self.exchange.step.conversation.scheduled.iter().flat_map(|run| &run.last_report).next()
            {
                prompt.add_background(&format!("[What you last told them, for information: {}]", quoted(report)));
            }
        }
        Job::Ask { input: Input::Prompt(prompt), mode: RunMode::Chat }
    }
}
