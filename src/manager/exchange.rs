//! One stored step, taken on someone's behalf: what they may do, and what is said to them.

use super::{Services, goals::Goals, scheduler::Scheduler, schedules::Schedules};
use crate::{
    access::{self, Actor, Policy},
    audit::Record,
    chat::*,
    config::Settings,
    gateway::NamedGateway,
    goal::Situation,
    i18n::{Lang, has_message, t, translate},
    model::Profile,
    store::{Job, Journal, Lane, Origin, Result, Step, Turn},
};
use fluent::FluentArgs;
use std::sync::Arc;

pub(super) struct Exchange {
    pub step: Step,
    pub origin: Origin,
    pub can_whisper: bool,
    pub notice: Option<String>,
    /// A preview that the next message takes the place of.
    pub preview: Option<MessageId>,
    /// Nothing that is sent rings, unless it calls on a person.
    pub is_quiet: bool,
    services: Arc<Services>,
}

/// Where a request stands after its admission.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Then {
    Done(Finish),
    /// A turn has been queued, and will end it.
    Later,
}

pub(super) const DONE: Then = Then::Done(Finish::Stop);

impl Exchange {
    pub fn new(step: Step, origin: Origin, services: Arc<Services>) -> Self {
        Self { step, origin, can_whisper: false, notice: None, preview: None, is_quiet: false, services }
    }

    /// For a step that no message asked for.
    pub fn of_operator(step: Step, services: Arc<Services>) -> Self {
        let origin = Origin::operator(&step.conversation.address, step.conversation.lang);
        Self::new(step, origin, services)
    }

    pub fn lang(&self) -> Lang {
        self.origin.lang
    }

    pub fn zone(&self) -> Zone {
        self.origin.zone.clone().unwrap_or_else(|| self.settings().zone())
    }

    pub fn settings(&self) -> &Settings {
        &self.services.settings
    }

    pub fn services(&self) -> Arc<Services> {
        self.services.clone()
    }

    pub fn thread_id(&self) -> Option<ThreadId> {
        self.step.conversation.thread.as_ref().map(|thread| thread.id.clone())
    }

    /// That of the current thread, or else of the next.
    pub fn gateway(&self) -> Arc<NamedGateway> {
        self.services.gateways.get(&self.step.conversation.gateway())
    }

    /// The model that serves this conversation, or on another gateway writes and verifies its goals.
    pub fn model(&self) -> Option<Arc<Profile>> {
        let chosen = self.step.conversation.preferences.model.as_deref().filter(|_| self.gateway().is_local());
        self.services.advisors.get(&self.step.conversation.gateway()).or(self.services.models.get(chosen)).cloned()
    }

    /// That model, if it may write a goal for `person` now.
    pub async fn model_for(&mut self, person: &Sender) -> Result<Result<Arc<Profile>, GoalRefusal>> {
        let actor = self.identify(person).await?;
        Ok(match self.model() {
            None => Err(GoalRefusal::NoModel),
            Some(model) if !self.allows(&actor, access::Action::Use(model.settings.audience())) => {
                Err(GoalRefusal::ModelDenied)
            }
            Some(_) if self.is_over_budget().await? => Err(GoalRefusal::OverBudget),
            Some(model) => Ok(model),
        })
    }

    /// `zone` is the person's own.
    pub fn situation(&self, person: &Sender, zone: Option<Zone>) -> Situation {
        let (zone, platform) = (
            zone.unwrap_or_else(|| self.settings().zone()),
            self.settings().channels.platform(&self.origin.address.channel),
        );
        Situation { now: Time::now(), zone, platform, person: person.name.clone() }
    }

    /// For a goal's writer.
    pub async fn remembered_facts(&mut self) -> Result<Vec<String>> {
        let (chat, is_group) = (self.step.conversation.memory_chat(), self.step.conversation.address.is_group);
        let most_chars = self.settings().agent.memory_chars;
        let memories = self.step.store().memories_within(&chat, most_chars).await?;
        Ok(memories.iter().map(|memory| memory.shown(is_group)).collect())
    }

    pub fn can_run_checks(&self) -> bool {
        let gateway = self.gateway();
        if gateway.is_local() { self.settings().tools.shell } else { gateway.works_here() }
    }

    /// What `sender` is here, now.
    pub async fn identify(&mut self, sender: &Sender) -> Result<Actor> {
        let place = self.step.conversation.place();
        self.step.identify(Policy { settings: &self.services.settings, place: &place }, sender).await
    }

    pub fn allows(&self, actor: &Actor, action: access::Action) -> bool {
        Policy { settings: self.settings(), place: &self.step.conversation.place() }.allows(actor, action)
    }

    pub async fn is_over_budget(&mut self) -> Result<bool> {
        let (user, chat) = (&self.origin.sender.id, &self.step.conversation.id);
        self.step.store().is_over_budget(&self.services.settings.limits, user, chat).await
    }

    /// A message that names a command. Commands act on the chat's own thread, so a scheduled run has its own wording.
    pub fn advise(&self, key: &str, values: &[(&str, &str)]) -> String {
        let (mut arguments, own_key) = (FluentArgs::new(), format!("scheduled-{key}"));
        for (name, value) in values {
            arguments.set(*name, *value);
        }
        let Some(run) = self.step.conversation.scheduled.as_ref().filter(|_| has_message(&own_key)) else {
            return translate(self.lang(), key, &arguments);
        };
        arguments.set("number", run.number);
        translate(self.lang(), &own_key, &arguments)
    }

    pub fn compose(&self, text: String) -> Outbound {
        let asker = Some(self.origin.sender.id.clone());
        Outbound { asker, ..Outbound::plain(self.origin.address.clone(), self.lang(), text) }
    }

    pub fn send(&mut self, mut message: Outbound) {
        if message.card.is_none() {
            message.replaces = self.preview.take();
        }
        message.is_silent |= self.is_quiet && message.mention.is_none();
        if self.step.conversation.scheduled.is_some() {
            return Schedules::of(self).send(message);
        }
        self.step.send(&self.origin.request, message);
    }

    /// Takes the preview that a run has ended with off its turn, for the next message.
    pub fn take_over_preview(&mut self, journal: &Journal, preview: Option<MessageId>) -> Result<()> {
        let run = journal.run(&mut self.step)?;
        if run.preview == preview {
            run.preview = None;
        }
        self.preview = preview;
        Ok(())
    }

    /// Has the turn's previews deleted that no message takes the place of.
    pub async fn discard_previews(&mut self, journal: &Journal) -> Result<()> {
        let noted = journal.run(&mut self.step).ok().and_then(|run| run.preview.take());
        for preview in noted.into_iter().chain(self.preview.take()) {
            // Boxed, so that a turn without one does not pay for the size of this future.
            Box::pin(self.step.discard_message(&journal.origin.address, &preview)).await?;
        }
        Ok(())
    }

    /// Sends what `person` must see: it rings, and in a group it mentions them.
    pub fn call_on(&mut self, person: &Sender, message: Outbound) {
        self.send(Outbound { mention: Some(person.clone()), ..message });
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
        let (code, gateway) = (failure.code(), self.gateway());
        let mut text = self.advise(&failure.key(), &[]);
        if failure == Failure::MaxIterationsExceeded && !gateway.works_here() {
            text = format!("{text}\n{}", t!(self.lang(), "recursion-limit", limit = gateway.settings.recursion_limit));
        }
        metrics::counter!("goalpost_errors_total", "code" => code).increment(1);
        self.step.note_failure(&self.origin.sender.id, failure);
        if failure.is_outage() {
            gateway.note_run(false);
        }
        self.say(text.clone());
        self.emit(EventKind::Error { failure, text });
        Finish::Error
    }

    pub fn emit(&mut self, kind: EventKind) {
        self.step.emit(&self.origin.request, kind);
    }

    pub async fn audit(&mut self, thread: Option<&ThreadId>, run: Option<&RunKey>, record: Record) -> Result<()> {
        self.services.audit.record(&mut self.step, thread, &self.origin, run, record).await
    }

    pub fn enqueue(&mut self, lane: Lane, job: Job) -> &mut Turn {
        self.step.enqueue(lane, &self.origin, job)
    }

    /// Ends the request of a command that has been dealt with.
    pub fn settle(&mut self, then: Then) {
        let carries_on = |turn: &Turn| turn.job.holds_request() && turn.origin.request == self.origin.request;
        if let Then::Done(finish) = then
            && !self.step.conversation.turns.iter().any(carries_on)
        {
            self.end_request(&self.origin.clone(), finish, Usage::default());
        }
    }

    pub fn end_request(&mut self, origin: &Origin, finish: Finish, usage: Usage) {
        let took = Time::now().since(origin.admitted_at);
        self.step.emit(&origin.request, EventKind::Done { finish, usage, took });
    }

    /// Ends a removed turn's request, unless another turn carries it on.
    pub fn conclude(&mut self, turn: &Turn, finish: Finish) {
        let carries_on = |other: &Turn| other.job.holds_request() && other.origin.request == turn.origin.request;
        if turn.job.holds_request() && !self.step.conversation.turns.iter().any(carries_on) {
            self.end_request(&turn.origin, finish, turn.usage);
        }
    }

    /// Gives what was whispered.
    pub async fn commit(mut self) -> Result<Option<String>> {
        self.tie_up().await?;
        self.step.commit().await.map(|()| self.notice)
    }

    /// See [`Scheduler::commit_with_claim`].
    pub async fn commit_with_claim(mut self, scheduler: &Scheduler) -> Result<Option<String>> {
        self.tie_up().await?;
        scheduler.commit_with_claim(self.step).await.map(|()| self.notice)
    }

    /// No step leaves a goal at work with nothing to move it, or a schedule running whose run is over.
    async fn tie_up(&mut self) -> Result<()> {
        Goals::of(self).pause_if_stranded().await?;
        if self.step.conversation.scheduled.is_some() {
            Box::pin(Schedules::of(self).note_progress()).await?;
        }
        Ok(())
    }

    /// Commits the turn's last step.
    pub async fn end(mut self, journal: &Journal, finish: Finish) -> Result<()> {
        self.discard_previews(journal).await?;
        let turn = journal.remove(&mut self.step)?;
        // Before the request ends, so that its reader hears of it.
        self.tie_up().await?;
        self.conclude(&turn, finish);
        self.step.wake_lane(journal.lane);
        self.step.commit().await
    }

    /// Commits, and has the turn go on with `job`.
    pub async fn go_on(mut self, journal: &Journal, job: Job) -> Result<()> {
        self.discard_previews(journal).await?;
        journal.turn(&mut self.step)?.job = job;
        self.step.wake_lane(journal.lane);
        self.step.commit().await
    }

    /// Commits, and lets go of the turn until `due`.
    pub async fn put_off(mut self, journal: &Journal, due: Time) -> Result<()> {
        self.discard_previews(journal).await?;
        journal.release(&mut self.step, due)?;
        self.step.wake_lane(journal.lane);
        self.step.commit().await
    }
}

pub(super) fn button(label: String, action: Action) -> Button {
    Button { label, action }
}

/// The texts that hold anything, a blank line apart. A text that only repeats the one before it is left out.
pub(super) fn paragraphs<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let mut texts: Vec<_> = texts.filter(|text| !text.trim().is_empty()).collect();
    texts.dedup_by_key(|text| text.trim());
    texts.join("\n\n")
}
