//! `/goal from-chat` and `/goal draft`: from what was said to a plan.

use super::{goal_refusal, save::Saving};
use crate::{
    chat::*,
    gateway::{Outcome, Refusal},
    goal::{self, Line, Material, Speaker},
    i18n::t,
    manager::{Manager, access::Rank, desk::Desk, live::report_goal},
    model::Profile,
    store::*,
};
use tokio_util::sync::CancellationToken;

/// The conversation as it stood when synthesis began. The save is compared against it.
pub(super) struct Reading<'a> {
    pub thread: Option<Thread>,
    pub messages_heard: i64,
    /// The model, if the sender may use it.
    model: Result<&'a Profile, GoalRefusal>,
    heard: Vec<Overheard>,
}

impl<'a> Desk<'a> {
    pub(super) async fn read(&mut self, brief: &Brief) -> Result<Reading<'a>> {
        let (manager, conversation) = (self.manager, &self.step.conversation);
        let mut heard =
            manager.store.overheard(&conversation.id, Time::now() - manager.settings.goals.listen_for.0).await?;
        if let Some(quote) = &brief.from {
            match (heard.iter().position(|heard| heard.message_id.as_ref() == Some(&quote.message_id)), &quote.author) {
                (Some(start), _) => drop(heard.drain(..start)),
                (None, Some(author)) => {
                    let person = manager.store.person(&author.id).await?;
                    let rank =
                        manager.rank(&self.origin.address, &[self.origin.address.chat.to_string()], author, &person);
                    let message = Message { attachments: quote.attachments.clone(), ..Message::text(&quote.text) };
                    heard.insert(0, Overheard::of(&message, None, author, rank != Rank::Stranger));
                }
                (None, None) => {}
            }
        }
        let model = self.model().ok_or(GoalRefusal::NoModel);
        let model =
            model.and_then(|model| if self.may_call(model) { Ok(model) } else { Err(GoalRefusal::ModelDenied) });
        Ok(Reading { thread: conversation.thread.clone(), messages_heard: conversation.messages_heard, model, heard })
    }
}

impl Manager {
    pub(in crate::manager) async fn synthesize(
        &self,
        mut desk: Desk<'_>,
        journal: &Journal,
        brief: Brief,
        stop: &CancellationToken,
    ) -> Result<()> {
        let reading = desk.read(&brief).await?;
        let thread = reading.thread.as_ref().filter(|thread| thread.backend.exists);
        if thread.is_none() && reading.heard.is_empty() {
            return desk.end_refused(journal, GoalRefusal::NoThread).await;
        }
        if desk.step.conversation.pause().is_some() {
            return desk.end_refused(journal, GoalRefusal::PendingClarification).await;
        }
        desk.step.commit().await?;
        report_goal(journal, &t!(journal.origin.lang, "goal-progress-writing"));

        if let (Some(goals), Some(thread), true) =
            (self.gateway.goals(), thread, reading.heard.is_empty() && !brief.as_draft)
        {
            // Without the goal that was there before, a late save could not be told from it.
            let before = match goals.get(&thread.backend).await {
                Ok(goal) => goal.map(|goal| goal.created_at),
                Err(refusal) => return self.desk_for(journal).await?.end_refused(journal, goal_refusal(refusal)).await,
            };
            match goals.write_from_chat(&thread.backend, brief.hint.as_deref()).await {
                Outcome::Done(saved) => {
                    let saving = Saving {
                        thread: thread.clone(),
                        order: GoalOrder::new(Plan::of(&saved.objective), brief.files, brief.start),
                    };
                    return Box::pin(self.commit_goal(journal, saving, stop)).await;
                }
                Outcome::Unknown => return self.time_out(journal, &thread.id, brief, Baseline::Backend(before)).await,
                Outcome::Refused(Refusal::Unsupported) => {}
                Outcome::Refused(refusal) => {
                    return self.desk_for(journal).await?.end_refused(journal, goal_refusal(refusal)).await;
                }
            }
        }
        let usual = self.settings.gateway.synthesis_timeout.0;
        let writing = tokio::time::timeout(
            reading.model.map_or(usual, |model| model.allowance(usual)),
            self.write_plan(journal, &reading, &brief),
        );
        match stop.run_until_cancelled(writing).await {
            None => self.desk_for(journal).await?.end(journal, Finish::Cancelled).await,
            Some(Ok(written)) => match written? {
                Ok(written) => Box::pin(self.take_plan(journal, reading, brief, written, stop)).await,
                Err(refusal) => self.desk_for(journal).await?.end_refused(journal, refusal).await,
            },
            Some(Err(_)) => {
                match thread.filter(|_| self.gateway.goals().is_none() && !brief.as_draft && reading.heard.is_empty()) {
                    Some(thread) => {
                        self.time_out(journal, &thread.id, brief, Baseline::Heard(reading.messages_heard)).await
                    }
                    None => self.desk_for(journal).await?.end_refused(journal, GoalRefusal::SynthesisFailed).await,
                }
            }
        }
    }

    /// Has our own model write the plan. Also returns the revision of the transcript that it was written from.
    pub(super) async fn write_plan(
        &self,
        journal: &Journal,
        reading: &Reading<'_>,
        brief: &Brief,
    ) -> Result<Result<(Plan, String), GoalRefusal>> {
        let model = match reading.model {
            Ok(model) => model,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if self.is_over_budget(&journal.origin, &journal.conversation).await? {
            return Ok(Err(GoalRefusal::OverBudget));
        }
        let transcript = match self.settled_transcript(reading.thread.as_ref()).await? {
            Ok(transcript) => transcript,
            Err(refusal) => return Ok(Err(refusal)),
        };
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
        let plan = goal::synthesize(model, &journal.meter, material, self.settings.goals.redact_personal_data).await;
        Ok(plan.map(|plan| (plan, transcript.revision)))
    }

    /// The thread's transcript, unless the thread is waiting for something.
    async fn settled_transcript(&self, thread: Option<&Thread>) -> Result<Result<Transcript, GoalRefusal>> {
        let Some(thread) = thread.filter(|thread| thread.backend.exists) else { return Ok(Ok(Transcript::default())) };
        let transcript = self.gateway.transcript(thread).await?.map_err(goal_refusal);
        Ok(transcript.and_then(|transcript| transcript.awaits.map_or(Ok(transcript), |awaits| Err(awaits.into()))))
    }

    async fn take_plan(
        &self,
        journal: &Journal,
        reading: Reading<'_>,
        mut brief: Brief,
        written: (Plan, String),
        stop: &CancellationToken,
    ) -> Result<()> {
        let (plan, revision) = written;
        let is_trusted = reading.heard.iter().all(|heard| heard.is_trusted);
        let attachments =
            reading.heard.iter().flat_map(|heard| &heard.attachments).filter(|attachment| !attachment.is_voice);
        let fetched = self.fetch(journal, attachments.cloned().collect()).await?;
        brief.files = fetched.files;
        let now = self.settled_transcript(reading.thread.as_ref()).await?;
        let unchanged =
            now.and_then(|now| if now.revision == revision { Ok(()) } else { Err(GoalRefusal::GoalChanged) });

        let mut desk = self.desk_for(journal).await?;
        for complaint in fetched.complaints {
            desk.say(complaint);
        }
        let is_moved = journal.turn(&mut desk.step)?.epoch != desk.step.conversation.epoch;
        if (brief.as_draft || !is_trusted) && !is_moved {
            let heading = if brief.as_draft { t!(desk.lang(), "draft") } else { t!(desk.lang(), "draft-untrusted") };
            let (author, messages_heard) = (journal.origin.sender.clone(), Some(reading.messages_heard));
            desk.step.conversation.draft = Some(Draft { id: short_id(), plan, author, brief, messages_heard });
            desk.offer_draft(heading);
            return desk.end(journal, Finish::Stop).await;
        }
        // A lively group goes on talking, so only a message to the bot counts as a change.
        let has_new_message = desk.step.conversation.messages_heard != reading.messages_heard
            && desk.step.conversation.work.turns.iter().any(|turn| matches!(turn.job, Job::Chat { .. }));
        let thread = match reading.thread {
            _ if brief.as_draft || !is_trusted || has_new_message && !is_moved => None,
            None if !is_moved => Some(desk.step.conversation.bind().clone()),
            thread => thread,
        };
        match (unchanged, thread) {
            (Err(refusal), _) => desk.end_refused(journal, refusal).await,
            (Ok(()), None) => desk.end_refused(journal, GoalRefusal::GoalChanged).await,
            (Ok(()), Some(thread)) => {
                Box::pin(self.mirror_goal(
                    desk,
                    journal,
                    Saving { thread, order: GoalOrder::new(plan, brief.files, brief.start) },
                    stop,
                ))
                .await
            }
        }
    }
}
