//! `/retry`, `/compact`, `/checkpoints`, `/undo` and `/restore`.

use crate::{
    audit::Record,
    chat::*,
    i18n::t,
    manager::desk::{Desk, Then},
    store::*,
};
use std::collections::BTreeSet;

const LISTED_CHECKPOINTS: i64 = 15;
/// The longest list of the files that a restore lacks.
const LOST_CHARS: usize = 1000;
/// How far back `/retry` looks for a message.
const RETRY_ENTRIES: i64 = 500;

impl Desk<'_> {
    /// The thread, if it is at rest and the sender may change it; otherwise the refusal.
    fn thread_at_rest(&mut self) -> Result<Thread, Then> {
        let (lang, conversation) = (self.lang(), &self.step.conversation);
        let refusal = match &conversation.thread {
            _ if !conversation.work.turns.is_empty() => t!(lang, "busy"),
            None => t!(lang, "history-empty"),
            Some(_) if !self.may_interrupt() => t!(lang, "not-yours"),
            Some(thread) => return Ok(thread.clone()),
        };
        Err(self.refuse(refusal))
    }

    pub(super) async fn retry(&mut self) -> Result<Then> {
        if self.step.conversation.pause().is_some_and(Pause::is_approval) {
            return Ok(self.refuse(t!(self.lang(), "busy")));
        }
        let thread = match self.thread_at_rest() {
            Ok(thread) => thread,
            Err(refusal) => return Ok(refusal),
        };
        if self.manager.is_local() && self.model().is_some_and(|model| !self.may_call(model)) {
            return Ok(self.refuse(t!(self.lang(), "model-denied")));
        }
        if self.manager.is_over_budget(&self.origin, &self.step.conversation.id).await? {
            return Ok(Then::Done(self.fail(Failure::BudgetExceeded)));
        }
        // The turn that failed was the goal's, and going back before it would undo the goal's work.
        if thread.goal.as_ref().is_some_and(|goal| goal.state == GoalState::Halted(Halt::RunFailed))
            && self.may_use(Verb::GoalResume)
        {
            return Ok(self.resume_goal());
        }
        let View { head, floor, .. } = thread.view;
        let mut entries = self.step.last_entries(&thread.id, head, RETRY_ENTRIES).await?;
        let unread = thread.view.length() - entries.len() as i64;
        // A turn that broke off after its tools ran keeps their results, or the model would run them again.
        let broke_off = entries.last().is_some_and(|last| matches!(last.entry, Entry::Tool(_)));
        while let Some(Recorded { entry, .. }) = entries.pop() {
            let Entry::User(prompt) = entry else { continue };
            self.drop_pause(ApprovalStatus::Rejected).await?;
            let current = self.step.conversation.bind();
            // The new answer takes the place of the old one, which stays in its checkpoint.
            if let Some(before) = entries.last().map(|before| before.seq).or((unread == 0).then_some(0))
                && self.manager.is_local()
                && before >= floor
                && !broke_off
            {
                current.view.move_to(before, unread + entries.len() as i64);
            }
            self.enqueue_work(Job::Ask { input: Input::Prompt(prompt), mode: RunMode::Chat });
            return Ok(Then::Later);
        }
        Ok(self.refuse(t!(self.lang(), "history-empty")))
    }

    pub(super) fn compact(&mut self) -> Then {
        if !self.manager.is_local() {
            return self.refuse(t!(self.lang(), "compact-remote"));
        }
        if self.step.conversation.pause().is_some() {
            return self.refuse(t!(self.lang(), "busy"));
        }
        if let Err(refusal) = self.thread_at_rest() {
            return refusal;
        }
        self.enqueue_work(Job::Compact);
        Then::Later
    }

    pub(super) async fn checkpoints(&mut self) -> Result<Then> {
        let lang = self.lang();
        if !self.manager.is_local() {
            return Ok(self.refuse(t!(lang, "undo-remote")));
        }
        let Some(thread) = &self.step.conversation.thread else { return Ok(self.whisper(t!(lang, "history-empty"))) };
        let checkpoints = self.manager.store.checkpoints(&thread.id, LISTED_CHECKPOINTS).await?;
        let lines = checkpoints.iter().rev().map(|Checkpoint { number, label, is_pause, .. }| {
            format!(
                "{number}. {label}{}{}",
                if *is_pause { " ⏸" } else { "" },
                if *number == thread.checkpoint { " ←" } else { "" }
            )
        });
        Ok(self.whisper([t!(lang, "checkpoints")].into_iter().chain(lines).collect::<Vec<_>>().join("\n")))
    }

    /// Goes back to the checkpoint that is named, or to before the last turn.
    pub(super) async fn restore(&mut self, named: Option<&str>) -> Result<Then> {
        let lang = self.lang();
        if !self.manager.is_local() {
            return Ok(self.refuse(t!(lang, "undo-remote")));
        }
        let thread = match self.thread_at_rest() {
            Ok(_) if !self.may_change_goal() => return Ok(self.refuse(t!(lang, "not-yours"))),
            Ok(thread) => thread,
            Err(refusal) => return Ok(refusal),
        };
        let id = &thread.id;
        let standing = self.step.checkpoint(id, thread.checkpoint).await?;
        let target = match (named, &standing) {
            (Some(number), _) => {
                match self.step.checkpoint(id, fold(number).trim_start_matches('#').parse().unwrap_or(0)).await? {
                    None => return Ok(self.refuse(t!(lang, "checkpoint-unknown"))),
                    target => target,
                }
            }
            (None, None) => return Ok(self.refuse(t!(lang, "undo-nothing"))),
            (None, Some(standing)) => {
                let mut target = self.step.checkpoint(id, standing.parent).await?;
                while let Some(pause) = target.take_if(|target| target.is_pause) {
                    target = self.step.checkpoint(id, pause.parent).await?;
                }
                target
            }
        };
        self.drop_pause(ApprovalStatus::Rejected).await?;
        if standing.is_none_or(|standing| standing.view != thread.view || standing.goal != thread.goal) {
            self.step.save_checkpoint(id, t!(lang, "checkpoint-before-restore")).await?;
        }
        let (number, mut view, mut goal) =
            target.map(|target| (target.number, target.view, target.goal)).unwrap_or_default();
        let traces = self.lasting_effects(&thread, view.head).await?;
        let shortfall = match self.step.restorable(id, view.manifest.as_ref()).await? {
            Some(Restorable { manifest, lost }) => {
                view.manifest = manifest;
                (!lost.is_empty()).then(|| t!(lang, "restored-files-lost", files = clip(&lost.join(", "), LOST_CHARS)))
            }
            None => {
                view.manifest = thread.view.manifest.clone();
                Some(t!(lang, "restored-without-files"))
            }
        };
        // Nothing runs just because it was restored.
        if let Some(goal) = goal.as_mut().filter(|goal| goal.state == GoalState::Running) {
            goal.state = GoalState::Halted(Halt::Paused);
        }
        if goal.as_ref().map(|goal| &goal.id) != thread.goal.as_ref().map(|goal| &goal.id) {
            self.remove_goal(id).await?;
        }
        if let Some(goal) = &goal {
            self.refresh_card(goal);
            self.audit(
                Some(id),
                None,
                Record::Goal { change: "restored".to_owned(), objective: goal.plan.objective.clone() },
            )
            .await?;
        }
        let current = self.step.conversation.bind();
        let way_back = std::mem::replace(&mut current.checkpoint, number);
        (current.view, current.goal, current.goal_revision) = (view, goal, current.goal_revision + 1);
        let lasting = (!traces.is_empty()).then(|| t!(lang, "restored-but", tools = traces));
        let lines = [Some(t!(lang, "restored", number = number, back = way_back)), shortfall, lasting];
        Ok(self.say(lines.into_iter().flatten().collect::<Vec<_>>().join("\n")))
    }

    /// The tools used since `since` whose effects lie outside the thread.
    async fn lasting_effects(&mut self, thread: &Thread, since: i64) -> Result<String> {
        let entries = self.step.history(&thread.id, thread.view.head, since).await?;
        let tools = entries.into_iter().filter_map(|recorded| match recorded.entry {
            Entry::Tool(result) if crate::agent::leaves_traces(&result.name) && crate::agent::has_run(&result) => {
                Some(result.name)
            }
            _ => None,
        });
        Ok(tools.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", "))
    }
}
