//! The `schedule` tool.

use super::{
    run::Runner,
    tools::{Output, ScheduleCall},
};
use crate::{
    access::{Action, Policy},
    audit::Record,
    chat::*,
    i18n::Lang,
    store::{Origin, Result},
};
use sha2::{Digest, Sha256};

const HOW_TO_TIME: &str = "Give either at, as a length such as 20m or a local time such as 2027-01-04T09:00, \
    or cron, as five fields such as 0 9 * * 1.";

impl Runner<'_> {
    /// A scheduled run would take its own task for a request to schedule it again, or to remember it.
    pub fn may_plan_ahead(&self) -> bool {
        self.notes.frames.is_empty() && self.request.journal.conversation.schedule().is_none()
    }

    pub async fn schedule(&mut self, call_id: &str, call: ScheduleCall, is_approved: bool) -> Result<Output> {
        let (request, zone, now) = (self.request, self.zone(), Time::now());
        let (journal, authority, settings) = (&request.journal, &request.run.authority, request.settings.now());
        // The same after a crash, so that a call which is made again finds what it saved.
        let digest = Sha256::digest(format!("{} {} {call_id}", journal.key, self.notes.steps));
        let id = ScheduleId::new(hex::encode(&digest[..6]));
        if let Some(saved) = self.agent.store.schedule(&id).await? {
            return Ok(report(&saved, now));
        }
        let [at, cron] = [call.at, call.cron].map(|text| text.filter(|text| !text.trim().is_empty()));
        let timing = match (at, cron) {
            (Some(at), None) => Timing::read(&at, &zone, now),
            (None, Some(cron)) => Timing::cron(&cron),
            _ => Err(ScheduleRefusal::NoTime),
        };
        let mut order = match timing {
            Ok(timing) => ScheduleOrder::new(&call.task, call.kind, timing),
            Err(refusal) => return Ok(refuse(refusal, &zone, now)),
        };
        let policy = Policy { settings: &settings, place: &request.place };
        let (requester, rights) = self.agent.store.run_rights(policy, authority, &self.thread).await?;
        let action = Action::Schedule(order.kind);
        if !rights.steered_by.iter().chain([&requester]).all(|person| policy.allows(person, action)) {
            return Ok(refuse(ScheduleRefusal::NotAllowed, &zone, now));
        }
        add_others(&mut order.steered_by, &authority.requester, rights.steered_by.iter().map(|actor| &actor.sender));
        let origin = Origin { sender: authority.requester.clone(), ..journal.origin.clone() };
        let is_proposed = !is_approved && self.has_outside_text().await?;
        let mut step = journal.step().await?;
        let saved = step.add_schedule(id, order, (&origin, zone.clone()), is_proposed, &settings.schedules).await?;
        if let Ok(saved) = &saved {
            let record = Record::of_schedule("made", saved);
            self.agent.audit.record(&mut step, None, &origin, Some(&journal.key), record).await?;
        }
        self.commit(step).await?;
        Ok(saved.map_or_else(|refusal| refuse(refusal, &zone, now), |saved| report(&saved, now)))
    }
}

fn report(schedule: &Schedule, now: Time) -> Output {
    let times: Vec<_> = schedule.next_times(now).into_iter().map(|at| schedule.zone.stamp(at)).collect();
    let standing = match schedule.state {
        ScheduleState::Proposed => "It will not run until the user presses Start",
        _ => "It is scheduled",
    };
    let (times, number) = (times.join("; "), schedule.number);
    format!(
        "{standing}. Next: {times}. The user has been shown this. Do not do the task now. You cannot change or cancel \
         a schedule, and a new one replaces none: the user deletes this one with /schedules delete {number}."
    )
    .into()
}

fn refuse(refusal: ScheduleRefusal, zone: &Zone, now: Time) -> Output {
    let cause = match refusal {
        ScheduleRefusal::NoTime
        | ScheduleRefusal::PartlyRead
        | ScheduleRefusal::HourInTask
        | ScheduleRefusal::BadCron => HOW_TO_TIME.to_owned(),
        _ => refusal.describe(Lang::En),
    };
    Output::failure(format!("Nothing was scheduled. {cause} It is now {}.", zone.stamp(now)))
}
