//! `/goal from-chat` and `/goal draft`: from what was said to a plan.

use super::{GoalWriter, Goals, remote::goal_refusal, save::Saving};
use crate::{
    access,
    chat::*,
    gateway::{Outcome, Refusal},
    goal::{self, Line, Material, Situation, Speaker},
    i18n::t,
    manager::{downloads::Fetched, exchange::Exchange, runs::report_goal, worker::Worker},
    model::Profile,
    store::*,
};
use std::sync::Arc;

/// As far back as a goal can be written from.
const RECENT_ENTRIES: i64 = 400;

/// The conversation as it stood when synthesis began. The save is compared against it.
pub(super) struct Reading {
    pub thread: Option<Thread>,
    messages_heard: i64,
    /// The model, if the sender may use it and has tokens left.
    model: Result<Arc<Profile>, GoalRefusal>,
    heard: Vec<Overheard>,
    situation: Situation,
    memories: Vec<String>,
    may_name_check: bool,
}

impl Reading {
    pub async fn of(exchange: &mut Exchange, brief: &Brief) -> Result<Self> {
        // A reply says where the discussion begins, even if that has led to a goal before.
        let finished =
            if brief.from.is_some() { Time::default() } else { exchange.step.conversation.discussion_finished };
        let since = (Time::now() - exchange.settings().goals.listen_for.0).max(finished);
        let mut heard = exchange.step.discussion(since).await?;
        if let Some(quote) = &brief.from {
            match (heard.iter().position(|heard| heard.message_id.as_ref() == Some(&quote.message_id)), &quote.author) {
                (Some(start), _) => drop(heard.drain(..start)),
                (None, Some(author)) => {
                    let actor = exchange.identify(author).await?;
                    let message = Message { attachments: quote.attachments.clone(), ..Message::text(&quote.text) };
                    heard.insert(
                        0,
                        Overheard::of(&message, None, author, exchange.allows(&actor, access::Action::Talk)),
                    );
                }
                (None, None) => {}
            }
        }
        let Origin { sender, zone, .. } = exchange.origin.clone();
        let (model, situation) = (exchange.model_for(&sender).await?, exchange.situation(&sender, zone));
        let memories = exchange.remembered_facts().await?;
        let (may_name_check, conversation) = (exchange.can_run_checks(), &exchange.step.conversation);
        let (thread, messages_heard) = (conversation.thread.clone(), conversation.messages_heard);
        Ok(Self { thread, messages_heard, model, heard, situation, memories, may_name_check })
    }

    /// With `earlier`, those of the draft that is amended.
    async fn speakers(&self, step: &mut Step, earlier: &[Sender]) -> Result<Vec<Sender>> {
        let mut speakers = Vec::new();
        let nobody = Sender::operator(None);
        add_others(&mut speakers, &nobody, self.heard.iter().flat_map(|heard| &heard.sender));
        if let Some(thread) = &self.thread {
            for recorded in step.last_entries(&thread.id, thread.view.head, RECENT_ENTRIES).await? {
                if let Entry::User(prompt) = recorded.entry {
                    add_others(&mut speakers, &nobody, &prompt.authors);
                }
            }
        }
        add_others(&mut speakers, &nobody, earlier);
        Ok(speakers)
    }
}

impl GoalWriter<'_> {
    pub async fn synthesize(self, mut exchange: Exchange, mut brief: Brief) -> Result<()> {
        let Worker { journal, stop, .. } = self.worker;
        let (gateway, reading) = (exchange.gateway(), Reading::of(&mut exchange, &brief).await?);
        let thread = reading.thread.as_ref().filter(|thread| thread.on_gateway.exists);
        if thread.is_none() && reading.heard.is_empty() {
            return self.end_refused(exchange, GoalRefusal::NoThread).await;
        }
        brief.has_outside_text |= !reading.heard.is_empty();
        if exchange.origin.address.is_group {
            brief.speakers = reading.speakers(&mut exchange.step, &brief.speakers).await?;
        }
        if exchange.step.conversation.holds(&journal.origin.sender.id) && exchange.step.conversation.awaits_approval() {
            return self.end_refused(exchange, GoalRefusal::ApprovalPending).await;
        }
        if exchange.step.conversation.pauses().iter().any(|pause| !pause.is_approval()) {
            return self.end_refused(exchange, GoalRefusal::PendingClarification).await;
        }
        exchange.commit().await?;
        report_goal(journal, &t!(journal.origin.lang, "goal-progress-writing"));

        // Only then has the gateway all that the goal is to be written from.
        let whole_thread = thread.filter(|_| reading.heard.is_empty() && !brief.as_draft);
        // It would also write from talk that has already led to a goal.
        let may_use_all = |thread: &&Thread| thread.view.finished == 0 || reading.model.is_err();
        if let (Some(goals), Some(thread)) = (gateway.goals(), whole_thread.filter(may_use_all)) {
            // Without the goal that was there before, a late save could not be told from it.
            let before = match goals.get(&thread.on_gateway).await {
                Ok(goal) => goal.map(|goal| goal.created_at),
                Err(refusal) => return self.refuse(goal_refusal(refusal)).await,
            };
            match goals.write_from_chat(&thread.on_gateway, brief.hint.as_deref()).await {
                Outcome::Done(saved) => {
                    let order = brief.into_order(Plan::of(&saved.objective));
                    return Box::pin(self.adopt_saved(Saving { thread: thread.clone(), order })).await;
                }
                Outcome::Unknown => return self.time_out(thread, brief, Baseline::Gateway(before)).await,
                Outcome::Refused(Refusal::Unsupported) => {}
                Outcome::Refused(refusal) => return self.refuse(goal_refusal(refusal)).await,
            }
        }
        let usual = gateway.settings.synthesis_timeout.0;
        let allowed = reading.model.as_ref().map_or(usual, |model| model.allowance(usual));
        match stop.run_until_cancelled(tokio::time::timeout(allowed, self.write_plan(&reading, &brief))).await {
            None => self.worker.exchange().await?.end(journal, Finish::Cancelled).await,
            Some(Ok(written)) => match written? {
                Ok(written) => Box::pin(self.take_plan(reading, brief, written)).await,
                Err(refusal) => self.refuse(refusal).await,
            },
            Some(Err(_)) => match whole_thread.filter(|_| gateway.goals().is_none()) {
                Some(thread) => self.time_out(thread, brief, Baseline::Heard(reading.messages_heard)).await,
                None => self.refuse(GoalRefusal::SynthesisFailed).await,
            },
        }
    }

    /// Has our own model write the plan. Also returns the revision of the transcript that it was written from.
    pub(super) async fn write_plan(
        self,
        reading: &Reading,
        brief: &Brief,
    ) -> Result<Result<(Plan, String), GoalRefusal>> {
        let model = match &reading.model {
            Ok(model) => model,
            Err(refusal) => return Ok(Err(*refusal)),
        };
        let mut transcript = match self.settled_transcript(reading.thread.as_ref()).await? {
            Ok(transcript) => transcript,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if let Some(Thread { id, view, .. }) = reading.thread.as_ref().filter(|thread| thread.view.finished > 0) {
            let since = self.worker.journal.store.history(id, view.head, view.finished.max(view.floor)).await?;
            transcript.entries = since.into_iter().map(|recorded| recorded.entry).collect();
            transcript.summary.take_if(|_| view.floor <= view.finished);
        }
        // A reply to someone's message says where the discussion begins.
        let is_from_quote = brief.from.as_ref().is_some_and(|quote| quote.author.is_some());
        let mut material = if is_from_quote { Material::default() } else { Material::of(&transcript) };
        material.lines.extend(reading.heard.iter().map(|heard| {
            let files = heard.attachments.iter().map(|attachment| format!(" [file: {}]", attachment.name));
            Line {
                speaker: Speaker::Overheard(heard.speaker.clone()),
                text: heard.text.clone() + &files.collect::<String>(),
            }
        }));
        (material.guidance, material.draft) = (brief.hint.clone(), brief.amends.clone());
        (material.situation, material.may_name_check) = (Some(reading.situation.clone()), reading.may_name_check);
        material.memories.clone_from(&reading.memories);
        let redacts = self.worker.services.now().settings.goals.redact_personal_data;
        let plan = goal::synthesize(model, &self.worker.journal.meter, material, redacts).await;
        Ok(plan.map(|plan| (plan, transcript.revision)))
    }

    /// The thread's transcript, unless the thread is waiting for something.
    async fn settled_transcript(self, thread: Option<&Thread>) -> Result<Result<Transcript, GoalRefusal>> {
        let Some(thread) = thread.filter(|thread| thread.on_gateway.exists) else {
            return Ok(Ok(Transcript::default()));
        };
        let transcript = self.worker.gateway_of(thread).transcript(thread).await?.map_err(goal_refusal);
        Ok(transcript.and_then(|transcript| transcript.awaits.map_or(Ok(transcript), |awaits| Err(awaits.into()))))
    }

    async fn take_plan(self, reading: Reading, mut brief: Brief, (plan, revision): (Plan, String)) -> Result<()> {
        let journal = self.worker.journal;
        let is_trusted = reading.heard.iter().all(|heard| heard.is_trusted);
        let attachments = reading.heard.iter().flat_map(|heard| &heard.attachments);
        let attachments: Vec<_> = attachments.filter(|attachment| !attachment.is_voice).cloned().collect();
        let mut fetched = Fetched::default();
        if !attachments.is_empty() {
            // A goal without the files that it is about would be a wrong one.
            let Some(whole) = self.downloads.fetch(self.worker.exchange().await?, attachments).await? else {
                return self.worker.exchange().await?.end(journal, Finish::Cancelled).await;
            };
            fetched = whole;
        }
        let now = self.settled_transcript(reading.thread.as_ref()).await?;
        let unchanged =
            now.and_then(|now| if now.revision == revision { Ok(()) } else { Err(GoalRefusal::GoalChanged) });

        let mut exchange = self.worker.exchange().await?;
        let lang = exchange.lang();
        fetched.complain(&mut exchange);
        brief.files = fetched.files;
        let is_moved = journal.turn(&mut exchange.step)?.epoch != exchange.step.conversation.epoch;
        let conversation = &mut exchange.step.conversation;
        if (brief.as_draft || !is_trusted) && !is_moved {
            let heading = if brief.as_draft { t!(lang, "draft") } else { t!(lang, "draft-untrusted") };
            let (author, messages_heard) = (journal.origin.sender.clone(), Some(reading.messages_heard));
            conversation.draft = Some(Draft { id: short_id(), plan, author, brief, messages_heard });
            Goals::of(&mut exchange).offer_draft(heading);
            return exchange.end(journal, Finish::Stop).await;
        }
        // A lively group goes on talking, so only a message to the bot counts as a change.
        let has_new_message = conversation.messages_heard != reading.messages_heard && conversation.queue.messages > 0;
        let thread = match reading.thread {
            _ if brief.as_draft || !is_trusted || has_new_message && !is_moved => None,
            None if !is_moved => Some(conversation.bind().clone()),
            thread => thread,
        };
        match (unchanged, thread) {
            (Err(refusal), _) => self.end_refused(exchange, refusal).await,
            (Ok(()), None) => self.end_refused(exchange, GoalRefusal::GoalChanged).await,
            (Ok(()), Some(thread)) => {
                Box::pin(self.mirror(exchange, Saving { thread, order: brief.into_order(plan) })).await
            }
        }
    }
}
