//! The one step that moves a schedule's time on and admits its run, so that each time runs once.

use super::Schedules;
use crate::{
    chat::*,
    i18n::t,
    manager::{Services, exchange::Exchange},
    store::*,
};
use std::{sync::Arc, time::Duration};

/// A clock that is set back by less than this is waited for. After more, next times are worked out anew.
pub(super) const SET_BACK: Duration = Duration::from_secs(3600);
/// A run that begins within this is on time, whatever the grace period.
const ON_TIME: Duration = Duration::from_secs(60);

pub(super) enum Trigger {
    Timer,
    /// With the turn that carries their wish out.
    Person(RunKey),
}

pub(super) async fn fire(store: &Store, services: Arc<Services>, id: &ScheduleId, trigger: Trigger) -> Result<()> {
    let Some(found) = store.schedule(id).await? else { return Ok(()) };
    let home = store.conversation(&found.conversation).await?.ok_or(StoreError::Missing("the schedule's chat"))?;
    let mut step = store.step_at(&found.runs_in(), &home.address).await?;
    let Some(mut schedule) = step.schedule(id).await? else { return step.abandon().await };
    let now = Time::now();
    let is_set_back = schedule.advanced_at.is_some_and(|at| at > now + SET_BACK);
    if matches!(trigger, Trigger::Timer) && schedule.due.is_none_or(|due| due > now) && !is_set_back {
        // Another replica was first, or it has been paused.
        return step.abandon().await;
    }
    if step.conversation.id != home.id {
        follow_home(&mut step.conversation, &home, &schedule);
        step.register_run().await?;
    }
    let (sender, zone) = (schedule.owner.clone(), Some(schedule.zone.clone()));
    let origin = Origin { sender, zone, ..Origin::operator(&home.address, schedule.lang) };
    let mut exchange = Exchange::new(step, origin, services);
    if is_set_back && matches!(trigger, Trigger::Timer) {
        schedule.activate(now);
    } else {
        Box::pin(Schedules::of(&mut exchange).admit(&mut schedule, trigger, now)).await?;
    }
    exchange.step.save_schedule(&schedule).await?;
    exchange.commit().await.map(drop)
}

/// The chat may have a new id, a new place in the access lists, or new instructions.
fn follow_home(run: &mut Conversation, home: &Conversation, schedule: &Schedule) {
    let Workplace { gateway, model, agent, .. } = schedule.workplace.clone();
    let budget = schedule.order.budget.or(home.preferences.budget);
    let mode = home.preferences.mode.clone().filter(|_| home.gateway() == gateway);
    run.preferences = Preferences { gateway, model, mode, agent, budget, ..home.preferences.clone() };
    (run.address, run.scopes, run.lang) = (home.address.clone(), home.scopes.clone(), schedule.lang);
    // A gateway keeps memory and agents by owner, and they are the chat's.
    (run.imported_user, run.session) = (Some(home.owner()), None);
    run.refresh_sender(&schedule.owner);
    let known = run.scheduled.get_or_insert_default();
    (known.number, known.label, known.kind) = (schedule.number, schedule.label(), schedule.order.kind);
    known.memory_chat = Some(home.memory_chat());
}

impl Schedules<'_> {
    async fn admit(&mut self, schedule: &mut Schedule, trigger: Trigger, now: Time) -> Result<()> {
        if !self.is_allowed(schedule).await? {
            let reason = t!(schedule.lang, "schedule-owner-gone", name = &*schedule.owner.name);
            schedule.last_run = Some((now, ScheduleOutcome::Skipped));
            self.pause_and_tell(schedule, reason);
            return Ok(());
        }
        let (key, due) = match trigger {
            Trigger::Person(turn) => (turn.to_string(), now),
            Trigger::Timer => match self.advance(schedule, now) {
                Some(due) => (due.0.to_string(), due),
                None => return Ok(()),
            },
        };
        self.exchange.origin.request = RequestId::new(format!("schedule:{}:{key}", schedule.id));
        // A time comes again when the clock is set back.
        if !self.exchange.step.is_first(&self.exchange.origin.request).await? {
            return Ok(());
        }
        if schedule.order.kind == ScheduleKind::Reminder {
            self.remind(schedule, (now.since(due) > ON_TIME).then_some(due));
            return Ok(());
        }
        self.start(schedule, due).await
    }

    /// Gives the time to run for, if there is one, and says what is skipped.
    fn advance(&mut self, schedule: &mut Schedule, now: Time) -> Option<Time> {
        let (due, grace) = (schedule.due?, self.exchange.settings().schedules.grace.0.max(ON_TIME));
        let DueTimes { run, skipped, next } = schedule.order.timing.catch_up(&schedule.zone, due, now, grace);
        schedule.set_due(next, now);
        if skipped > 0 {
            let (lang, time) = (schedule.lang, schedule.show_time(due, schedule.lang));
            let reason = t!(lang, "schedule-missed", count = skipped, time = time);
            let buttons =
                Vec::from_iter(run.is_none().then(|| schedule.button(lang, "button-run", ScheduleAction::Run)));
            // What has no further time is lost unless its owner looks.
            let mention = next.is_none().then(|| schedule.owner.clone());
            let notice = self.notice(schedule, &reason);
            self.post(Outbound { buttons, is_silent: mention.is_none(), mention, ..notice });
            self.record(schedule, ScheduleOutcome::Skipped, Some(reason));
        }
        run
    }

    fn remind(&mut self, schedule: &mut Schedule, was_due: Option<Time>) {
        let lang = schedule.lang;
        let mut lines = vec![t!(lang, "schedule-reminder", text = &*schedule.order.task)];
        lines.extend(was_due.map(|due| t!(lang, "schedule-late", time = schedule.show_time(due, lang))));
        let message = Outbound { mention: Some(schedule.owner.clone()), ..self.exchange.compose(lines.join("\n")) };
        self.post(message);
        self.record(schedule, ScheduleOutcome::Succeeded, None);
    }
}
