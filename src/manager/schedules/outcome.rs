//! How a run ended, and pausing a schedule that keeps failing.

use super::Schedules;
use crate::{chat::*, i18n::t, manager::goals::state_text, store::*};

impl Schedules<'_> {
    /// Brings the schedule's row up to date with its conversation. Every step that can end a run comes through here.
    pub async fn note_progress(&mut self) -> Result<()> {
        let conversation = &mut self.exchange.step.conversation;
        let (id, is_busy) = (conversation.id.schedule(), conversation.is_busy());
        let (Some(id), Some(run)) = (id, conversation.scheduled.as_mut().filter(|run| run.is_open != is_busy)) else {
            return Ok(());
        };
        // A goal that has stopped can be taken up again from its card.
        run.is_open = is_busy;
        let (outcome, notice) = (run.outcome, run.last_notice.clone());
        let Some(mut schedule) = self.exchange.step.schedule(&id).await? else { return Ok(()) };
        schedule.is_running = is_busy;
        if !is_busy {
            let (outcome, error) = match self.exchange.step.conversation.goal().map(|goal| (goal.state, goal)) {
                Some((GoalState::Met, _)) => (ScheduleOutcome::Succeeded, None),
                Some((GoalState::Cleared | GoalState::Paused(Halt::Requested), _)) => (ScheduleOutcome::Stopped, None),
                Some((_, goal)) => {
                    let state = state_text(goal, schedule.lang);
                    (ScheduleOutcome::Failed, Some(t!(schedule.lang, "schedule-goal-unmet", state = state)))
                }
                None => outcome.map_or((ScheduleOutcome::Failed, notice), |outcome| (outcome, None)),
            };
            self.record(&mut schedule, outcome, error);
        }
        self.exchange.step.save_schedule(&schedule).await
    }

    /// A run whose answer did not arrive has not succeeded. A chat that takes nothing at all gets no more runs.
    pub async fn note_undelivered(&mut self, undelivered: &Undelivered) -> Result<()> {
        let id = self.exchange.step.conversation.id.schedule();
        let Some(id) = id.filter(|_| matches!(undelivered, Undelivered::Reply { .. } | Undelivered::Chat { .. }))
        else {
            return Ok(());
        };
        let Some(mut schedule) = self.exchange.step.schedule(&id).await? else { return Ok(()) };
        schedule.last_run = Some((Time::now(), ScheduleOutcome::Failed));
        schedule.last_error = Some(t!(schedule.lang, "schedule-undelivered"));
        if matches!(undelivered, Undelivered::Chat { .. }) {
            schedule.pause();
        }
        self.exchange.step.save_schedule(&schedule).await
    }

    /// The caller saves the schedule.
    pub(super) fn record(&mut self, schedule: &mut Schedule, outcome: ScheduleOutcome, error: Option<String>) {
        metrics::counter!("goalpost_scheduled_runs_total", "outcome" => <&'static str>::from(outcome)).increment(1);
        schedule.last_run = Some((Time::now(), outcome));
        match outcome {
            ScheduleOutcome::Succeeded | ScheduleOutcome::Quiet => (schedule.failures, schedule.last_error) = (0, None),
            ScheduleOutcome::Failed => (schedule.failures, schedule.last_error) = (schedule.failures + 1, error),
            ScheduleOutcome::Skipped => schedule.last_error = error,
            ScheduleOutcome::Stopped => {}
        }
        let keeps_failing = schedule.failures >= self.exchange.settings().schedules.max_failures;
        if outcome == ScheduleOutcome::Failed && keeps_failing && schedule.state == ScheduleState::Active {
            let (count, cause) = (schedule.failures, schedule.last_error.clone().unwrap_or_default());
            let reason = t!(schedule.lang, "schedule-keeps-failing", count = count, cause = cause);
            self.pause_and_tell(schedule, reason);
        }
    }

    pub(super) fn pause_and_tell(&mut self, schedule: &mut Schedule, reason: String) {
        schedule.pause();
        let lang = schedule.lang;
        let buttons = vec![
            schedule.button(lang, "button-resume", ScheduleAction::Resume),
            schedule.button(lang, "button-delete", ScheduleAction::Delete),
        ];
        let notice = self.notice(schedule, &reason);
        self.post(Outbound { buttons, mention: Some(schedule.owner.clone()), ..notice });
        schedule.last_error = Some(reason);
    }
}
