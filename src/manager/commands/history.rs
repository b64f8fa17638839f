//! `/retry`, `/compact`, `/checkpoints`, `/undo` and `/restore`.

use super::Commands;
use crate::{
    chat::*,
    goal::Event,
    i18n::t,
    manager::{exchange::Then, pauses::Pauses, runs},
    store::*,
};
use std::collections::BTreeSet;

const LISTED_CHECKPOINTS: i64 = 15;
/// The longest list of the files that a restore lacks.
const LOST_CHARS: usize = 1000;
/// How far back `/retry` looks for a message, and a restore for the tools that it cannot undo.
const SEARCHED_ENTRIES: i64 = 500;

impl Commands<'_> {
    /// The thread, if it is at rest and the sender may change it; otherwise the refusal.
    fn thread_at_rest(&mut self) -> Result<Thread, Then> {
        let (lang, conversation) = (self.lang(), self.conversation());
        let refusal = match &conversation.thread {
            _ if conversation.has_work() => t!(lang, "busy"),
            None => t!(lang, "history-empty"),
            Some(_) if !self.may_interrupt() => t!(lang, "not-yours"),
            Some(thread) => return Ok(thread.clone()),
        };
        Err(self.exchange.refuse(refusal))
    }

    pub(super) async fn retry(&mut self) -> Result<Then> {
        if self.conversation().awaits_approval() {
            return Ok(self.exchange.refuse(t!(self.lang(), "busy")));
        }
        let thread = match self.thread_at_rest() {
            Ok(thread) => thread,
            Err(refusal) => return Ok(refusal),
        };
        if let Some(finish) = runs::refusal(self.exchange, &self.actor, true).await? {
            return Ok(Then::Done(finish));
        }
        // The turn that failed was the goal's, and going back before it would undo the goal's work.
        if thread.goal.as_ref().is_some_and(|goal| goal.state == GoalState::Paused(Halt::RunFailed))
            && self.may_use(Verb::GoalResume)
        {
            return self.resume_goal().await;
        }
        let View { head, floor, .. } = thread.view;
        let mut entries = self.exchange.step.last_entries(&thread.id, head, SEARCHED_ENTRIES).await?;
        let unread = thread.view.length() - entries.len() as i64;
        // A turn that broke off after its tools ran keeps their results, or the model would run them again.
        let broke_off = entries.last().is_some_and(|last| matches!(last.entry, Entry::Tool(_)));
        while let Some(Recorded { entry, .. }) = entries.pop() {
            let Entry::User(prompt) = entry else { continue };
            Pauses::of(self.exchange).withdraw(|_| true).await?;
            let is_local = self.exchange.gateway().is_local();
            let current = self.exchange.step.conversation.bind();
            // The new answer takes the place of the old one, which stays in its checkpoint.
            if let Some(before) = entries.last().map(|before| before.seq).or((unread == 0).then_some(0))
                && is_local
                && before >= floor
                && !broke_off
            {
                current.view.move_to(before, unread + entries.len() as i64);
            }
            self.exchange.enqueue(Lane::Work, Job::Ask { input: Input::Prompt(prompt), mode: RunMode::Chat });
            return Ok(Then::Later);
        }
        Ok(self.exchange.refuse(t!(self.lang(), "history-empty")))
    }

    pub(super) fn compact(&mut self) -> Then {
        if !self.exchange.gateway().is_local() {
            return self.exchange.refuse(t!(self.lang(), "compact-remote"));
        }
        if !self.conversation().pauses().is_empty() {
            return self.exchange.refuse(t!(self.lang(), "busy"));
        }
        if let Err(refusal) = self.thread_at_rest() {
            return refusal;
        }
        self.exchange.enqueue(Lane::Work, Job::Compact);
        Then::Later
    }

    pub(super) async fn checkpoints(&mut self) -> Result<Then> {
        let lang = self.lang();
        if !self.exchange.gateway().is_local() {
            return Ok(self.exchange.refuse(t!(lang, "undo-remote")));
        }
        let Some(thread) = &self.exchange.step.conversation.thread else {
            return Ok(self.exchange.whisper(t!(lang, "history-empty")));
        };
        let checkpoints = self.exchange.step.store().checkpoints(&thread.id, LISTED_CHECKPOINTS).await?;
        let lines = checkpoints.iter().rev().map(|Checkpoint { number, label, is_pause, .. }| {
            format!(
                "{number}. {label}{}{}",
                if *is_pause { " ⏸" } else { "" },
                if *number == thread.checkpoint { " ←" } else { "" }
            )
        });
        Ok(self.exchange.whisper([t!(lang, "checkpoints")].into_iter().chain(lines).collect::<Vec<_>>().join("\n")))
    }

    /// Goes back to the checkpoint that is named, or to before the last turn.
    pub(super) async fn restore(&mut self, named: Option<&str>) -> Result<Then> {
        let lang = self.lang();
        if !self.exchange.gateway().is_local() {
            return Ok(self.exchange.refuse(t!(lang, "undo-remote")));
        }
        let thread = match self.thread_at_rest() {
            Ok(_) if !self.may_change_goal() => return Ok(self.not_yours()),
            Ok(thread) => thread,
            Err(refusal) => return Ok(refusal),
        };
        let id = &thread.id;
        let standing = self.exchange.step.checkpoint(id, thread.checkpoint).await?;
        let target = match (named, &standing) {
            (Some(number), _) => {
                match self
                    .exchange
                    .step
                    .checkpoint(id, fold(number).trim_start_matches('#').parse().unwrap_or(0))
                    .await?
                {
                    None => return Ok(self.exchange.refuse(t!(lang, "checkpoint-unknown"))),
                    target => target,
                }
            }
            (None, None) => return Ok(self.exchange.refuse(t!(lang, "undo-nothing"))),
            (None, Some(standing)) => {
                let mut target = self.exchange.step.checkpoint(id, standing.parent).await?;
                while let Some(pause) = target.take_if(|target| target.is_pause) {
                    target = self.exchange.step.checkpoint(id, pause.parent).await?;
                }
                target
            }
        };
        Pauses::of(self.exchange).withdraw(|_| true).await?;
        if standing.is_none_or(|standing| standing.view != thread.view || standing.goal != thread.goal) {
            self.exchange.step.save_checkpoint(id, t!(lang, "checkpoint-before-restore")).await?;
        }
        let (number, mut view, goal) =
            target.map(|target| (target.number, target.view, target.goal)).unwrap_or_default();
        let traces = self.lasting_effects(&thread, view.head).await?;
        let shortfall = match self.exchange.step.restorable(id, view.manifest.as_ref()).await? {
            Some(Restorable { manifest, lost }) => {
                view.manifest = manifest;
                (!lost.is_empty()).then(|| t!(lang, "restored-files-lost", files = clip(&lost.join(", "), LOST_CHARS)))
            }
            None => {
                view.manifest = thread.view.manifest.clone();
                Some(t!(lang, "restored-without-files"))
            }
        };
        if goal.as_ref().map(|goal| &goal.id) != thread.goal.as_ref().map(|goal| &goal.id) {
            self.goals().clear(id).await?;
        }
        let current = self.exchange.step.conversation.bind();
        let way_back = std::mem::replace(&mut current.checkpoint, number);
        (current.view, current.goal) = (view, goal);
        self.goals().apply(id, Event::Restored).await?;
        let lasting = (!traces.is_empty()).then(|| t!(lang, "restored-but", tools = traces));
        let restored = if thread.has_been_in_project {
            t!(lang, "restored-in-project", number = number, back = way_back)
        } else {
            t!(lang, "restored", number = number, back = way_back)
        };
        let lines = [Some(restored), shortfall, lasting];
        Ok(self.exchange.say(lines.into_iter().flatten().collect::<Vec<_>>().join("\n")))
    }

    /// The tools used since `since` whose effects lie outside the thread.
    async fn lasting_effects(&mut self, thread: &Thread, since: i64) -> Result<String> {
        let entries = self.exchange.step.last_entries(&thread.id, thread.view.head, SEARCHED_ENTRIES).await?;
        let tools =
            entries.into_iter().filter(|recorded| recorded.seq > since).filter_map(|recorded| match recorded.entry {
                Entry::Tool(result) if crate::agent::leaves_traces(&result.name) && crate::agent::has_run(&result) => {
                    Some(result.name)
                }
                _ => None,
            });
        Ok(tools.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", "))
    }
}
