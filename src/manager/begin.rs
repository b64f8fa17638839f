//! The step that commits a turn's key. From then on its run counts as started.

use super::{Manager, desk::Desk};
use crate::{audit::Record, chat::*, i18n::t, model::Profile, store::*};
use tokio_util::sync::CancellationToken;

const TITLE_CHARS: usize = 48;

impl Manager {
    /// `desk` must be at the epoch that the turn was admitted under.
    pub(super) async fn begin(
        &self,
        mut desk: Desk<'_>,
        journal: &Journal,
        input: Input,
        mode: RunMode,
        stop: &CancellationToken,
    ) -> Result<()> {
        let revision = desk.step.conversation.thread.as_ref().map(|thread| thread.goal_revision);
        if matches!(mode, RunMode::Continuation { revision: wanted } | RunMode::GoalStart { revision: wanted } if Some(wanted) != revision)
        {
            return desk.end(journal, Finish::Cancelled).await;
        }
        let is_denied = self.is_local() && desk.model().is_some_and(|model| !desk.may_call(model));
        // A decision that has been taken is carried out, whatever the budget.
        if is_denied
            || matches!(input, Input::Prompt(_)) && self.is_over_budget(&journal.origin, &journal.conversation).await?
        {
            let finish = if is_denied {
                desk.say(t!(desk.lang(), "model-denied"));
                Finish::Refused
            } else {
                desk.fail(Failure::BudgetExceeded)
            };
            // Kept for /retry, except where other people's turns would take it to the model.
            if let (Input::Prompt(prompt), RunMode::Chat, false) = (&input, mode, journal.origin.address.is_group)
                && let Thread { id, view, pause: None, .. } = desk.step.conversation.bind().clone()
            {
                desk.record_prompt(journal, &id, view.head, prompt).await?;
            }
            if let Some(thread) = desk.thread_id().filter(|_| !matches!(mode, RunMode::Chat | RunMode::Bootstrap)) {
                desk.halt_goal(&thread, if is_denied { Halt::RunFailed } else { Halt::OutOfBudget }, None).await?;
            }
            return desk.end(journal, finish).await;
        }

        let thread = desk.step.conversation.bind();
        let (id, after) = (thread.id.clone(), thread.view.head);
        let input = desk.answer_question(journal, input).await?;
        if let Input::Prompt(prompt) = &input {
            desk.record_prompt(journal, &id, after, prompt).await?;
        }
        desk.take_up_goal(&id, mode).await?;
        desk.emit(EventKind::Started);
        let now = Time::now();
        let run = Run {
            thread: id,
            input,
            mode,
            started_at: now,
            asked_at: now,
            requests: 1,
            after,
            is_doubted: false,
            preview: None,
            notes: Default::default(),
        };
        journal.turn(&mut desk.step)?.job = Job::Run(run.clone());
        Box::pin(self.drive(desk, journal, run, true, stop)).await
    }
}

impl<'a> Desk<'a> {
    /// The model of ours that serves this conversation.
    pub fn model(&self) -> Option<&'a Profile> {
        let chosen = self.step.conversation.preferences.model.as_deref().filter(|_| self.manager.is_local());
        self.manager.models.get(chosen)
    }

    pub fn may_call(&self, model: &Profile) -> bool {
        model.allows(&self.origin.sender, self.origin.is_admin)
    }

    async fn record_prompt(&mut self, journal: &Journal, id: &ThreadId, head: i64, prompt: &Prompt) -> Result<()> {
        if self.manager.audit.is_enabled() && !prompt.hidden {
            let earlier = self.step.history(id, head, head - 20).await?;
            let last_said = earlier.into_iter().rev().find_map(|recorded| match recorded.entry {
                Entry::Assistant(answer) if !answer.text.is_empty() => Some(answer.text),
                _ => None,
            });
            self.audit(Some(id), Some(&journal.key), Record::Turn { prompt: last_said, message: prompt.text.clone() })
                .await?;
        }
        self.step.append(id, &Entry::User(prompt.clone())).await?;
        let thread = self.step.thread(id).await?;
        if thread.title.is_empty() {
            thread.title = label(&prompt.text);
        }
        Ok(())
    }
}

/// A message's start, on one line.
pub(super) fn label(text: &str) -> String {
    clip(text.trim(), TITLE_CHARS).replace(char::is_whitespace, " ")
}
