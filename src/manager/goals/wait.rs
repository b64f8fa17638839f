//! A goal's wait: a stored timer, and no task.

use super::Goals;
use crate::{
    chat::*,
    goal::Event,
    i18n::t,
    manager::{exchange::Exchange, worker::Worker},
    store::*,
};

impl Goals<'_> {
    /// Whoever asked for the work sits an outage out, but not a wait of days.
    pub(super) fn set_timer(&mut self, goal: &Goal) {
        let GoalState::Waiting(until, wait) = goal.state else { return };
        let holds_request = wait != Wait::Asked;
        let timer = self.queue(goal, Lane::Background, Job::Wake { holds_request });
        timer.due = until;
        if !holds_request {
            (timer.origin.request, timer.usage) = (RequestId::new(fresh_id()), Usage::default());
        } else if self.exchange.origin.address.is_session() && goal.outage.failures == 1 {
            self.exchange.say(t!(self.exchange.lang(), "goal-outage"));
        }
    }

    /// One that is being carried out ends by itself.
    pub(super) fn drop_timer(&mut self) {
        let turns = &mut self.exchange.step.conversation.turns;
        for timer in turns.extract_if(.., |turn| turn.job.is_wake() && !turn.has_started).collect::<Vec<_>>() {
            self.exchange.conclude(&timer, Finish::Cancelled);
        }
    }

    pub fn describe_wait(&self, goal: &Goal, until: Time) -> String {
        let (lang, zone) = (self.exchange.lang(), self.zone(goal));
        let line = t!(lang, "goal-waits", time = zone.show(until), zone = zone.to_string());
        [line].into_iter().chain(goal.note.iter().map(|reason| clip(reason, 200))).collect::<Vec<_>>().join(" ")
    }
}

pub(in crate::manager) async fn wake(worker: Worker<'_>, mut exchange: Exchange) -> Result<()> {
    let conversation = &exchange.step.conversation;
    let is_superseded = conversation.turns.iter().any(|turn| turn.job.is_wake() && turn.key != worker.journal.key);
    if !is_superseded {
        exchange.origin.admitted_at = Time::now();
        Goals::of(&mut exchange).apply_here(Event::Woken).await?;
    }
    exchange.end(worker.journal, Finish::Stop).await
}
