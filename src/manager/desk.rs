//! One stored step, taken on someone's behalf.

use super::Manager;
use crate::{
    audit::Record,
    chat::*,
    i18n::{Lang, t},
    store::{Job, Journal, Lane, Origin, Result, Step, Turn, Wake},
};

pub(super) struct Desk<'a> {
    pub manager: &'a Manager,
    pub step: Step,
    pub origin: Origin,
    pub can_whisper: bool,
    pub notice: Option<String>,
    /// A preview that the next message takes the place of.
    pub preview: Option<MessageId>,
}

/// Where a request stands after its admission.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Then {
    Done(Finish),
    /// A turn has been queued, and will end it.
    Later,
}

pub(super) const DONE: Then = Then::Done(Finish::Stop);

impl Manager {
    pub(super) fn desk(&self, step: Step, origin: Origin) -> Desk<'_> {
        Desk { manager: self, step, origin, can_whisper: false, notice: None, preview: None }
    }

    pub(super) async fn desk_for(&self, journal: &Journal) -> Result<Desk<'_>> {
        Ok(self.desk(journal.step().await?, journal.origin.clone()))
    }
}

impl Desk<'_> {
    pub fn lang(&self) -> Lang {
        self.origin.lang
    }

    pub fn compose(&self, text: String) -> Outbound {
        Outbound::plain(self.origin.address.clone(), self.lang(), text)
    }

    pub fn send(&mut self, mut message: Outbound) {
        if message.card.is_none() {
            message.replaces = self.preview.take();
        }
        self.step.send(&self.origin.request, message);
    }

    pub fn say(&mut self, text: String) -> Then {
        self.offer(text, Vec::new())
    }

    pub fn offer(&mut self, text: String, buttons: Vec<Button>) -> Then {
        self.send(Outbound { buttons, ..self.compose(text) });
        DONE
    }

    /// For the sender alone, where the channel can do that.
    pub fn whisper(&mut self, text: String) -> Then {
        if !self.can_whisper {
            return self.say(text);
        }
        self.notice = Some(text);
        DONE
    }

    pub fn refuse(&mut self, text: String) -> Then {
        self.whisper(text);
        Then::Done(Finish::Refused)
    }

    /// Tells the user why a turn failed, and counts it.
    pub fn fail(&mut self, failure: Failure) -> Finish {
        let code = failure.code();
        let mut text = t!(self.lang(), &format!("failure-{}", code.to_lowercase().replace('_', "-")));
        if failure == Failure::MaxIterationsExceeded && !self.manager.is_local() {
            let limit = self.manager.settings.gateway.recursion_limit;
            text = format!("{text}\n{}", t!(self.lang(), "recursion-limit", limit = limit));
        }
        metrics::counter!("goalpost_errors_total", "code" => code).increment(1);
        self.say(text.clone());
        self.emit(EventKind::Error { failure, text });
        Finish::Error
    }

    pub fn emit(&mut self, kind: EventKind) {
        self.step.emit(&self.origin.request, kind);
    }

    pub async fn audit(&mut self, thread: Option<&ThreadId>, run: Option<&RunKey>, record: Record) -> Result<()> {
        self.manager.audit.record(&mut self.step, thread, &self.origin, run, record).await
    }

    pub fn thread_id(&self) -> Option<ThreadId> {
        self.step.conversation.thread.as_ref().map(|thread| thread.id.clone())
    }

    /// The work that is under way: claimed, or a run that is waiting to be looked up.
    pub fn running(&self) -> Option<&Turn> {
        let work = &self.step.conversation.work;
        work.claimed().or(work.turns.first().filter(|turn| matches!(turn.job, Job::Run(_))))
    }

    pub fn enqueue(&mut self, lane: Lane, job: Job) -> &mut Turn {
        self.step.enqueue(lane, &self.origin, job)
    }

    /// Queues work behind other people's, but before a goal's continuation.
    pub fn enqueue_work(&mut self, job: Job) -> &mut Turn {
        let turns = &self.step.conversation.work.turns;
        let index = turns.iter().position(|turn| turn.job.is_continuation()).unwrap_or(turns.len());
        self.step.enqueue_at(Lane::Work, index, &self.origin, job)
    }

    /// Removes the waiting work that `unwanted` picks, and returns it.
    pub fn discard(&mut self, unwanted: impl Fn(&Turn) -> bool) -> Vec<Turn> {
        let running = self.running().map(|turn| turn.key.clone());
        let turns = &mut self.step.conversation.work.turns;
        let removed: Vec<_> =
            turns.extract_if(.., |turn| Some(&turn.key) != running.as_ref() && unwanted(turn)).collect();
        for turn in &removed {
            self.conclude(turn, if turn.job.is_continuation() { Finish::Stop } else { Finish::Cancelled });
        }
        removed
    }

    /// Has the first turn of the work lane stop.
    pub fn stop_work(&mut self) {
        let Some(turn) = self.step.conversation.work.turns.first_mut() else { return };
        (turn.is_stopped, turn.due) = (true, Time::now());
        let key = turn.key.clone();
        self.step.wake(Wake::Stop(key));
        self.wake(Lane::Work);
    }

    pub fn wake(&mut self, lane: Lane) {
        if !self.step.conversation.queue(lane).turns.is_empty() {
            self.step.wake(Wake::Turn(self.step.conversation.id.clone(), lane));
        }
    }

    /// Ends the request of a command that has been dealt with.
    pub fn settle(&mut self, then: Then) {
        if let Then::Done(finish) = then {
            self.emit(EventKind::Done {
                finish,
                usage: Usage::default(),
                took: Time::now().since(self.origin.admitted_at),
            });
        }
    }

    /// Ends a removed turn's request, unless another turn carries it on.
    pub fn conclude(&mut self, turn: &Turn, finish: Finish) {
        let request = &turn.origin.request;
        let mut others = self.step.conversation.work.turns.iter().filter(|other| !other.job.is_chore());
        if !turn.job.is_chore() && !others.any(|other| other.origin.request == *request) {
            let took = Time::now().since(turn.origin.admitted_at);
            self.step.emit(request, EventKind::Done { finish, usage: turn.usage, took });
        }
    }

    /// Commits the turn's last step.
    pub async fn end(mut self, journal: &Journal, finish: Finish) -> Result<()> {
        let turn = journal.remove(&mut self.step)?;
        self.conclude(&turn, finish);
        self.wake(journal.lane);
        self.step.commit().await
    }

    /// Commits, and has the turn go on with `job`.
    pub async fn go_on(mut self, journal: &Journal, job: Job) -> Result<()> {
        journal.turn(&mut self.step)?.job = job;
        self.wake(journal.lane);
        self.step.commit().await
    }

    /// Commits, and lets go of the turn until `due`.
    pub async fn put_off(mut self, journal: &Journal, due: Time) -> Result<()> {
        journal.release(&mut self.step, due)?;
        self.wake(journal.lane);
        self.step.commit().await
    }
}

pub(super) fn button(label: String, action: Action) -> Button {
    Button { label, action }
}
