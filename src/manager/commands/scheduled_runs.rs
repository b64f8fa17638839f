//! Buttons, decisions and answers that come from the chat, but are meant for a scheduled run.

use super::Commands;
use crate::{
    chat::*,
    i18n::t,
    manager::{exchange::Then, pauses::Pauses},
    store::{Conversation, Job, Result, RunInput, RunMode},
};

impl Commands<'_> {
    async fn answerable_runs(&mut self) -> Result<Vec<Conversation>> {
        let (store, home) = (self.exchange.step.store().clone(), self.conversation().id.clone());
        if self.conversation().schedules_made == 0 { Ok(Vec::new()) } else { store.answerable_runs(&home).await }
    }

    /// `None` if the button is none of a scheduled run's.
    pub(super) async fn forward_press(&mut self, action: &Action) -> Result<Option<Then>> {
        let is_its_own = |run: &Conversation| match action {
            Action::Decide(id, _) | Action::Choose(id, _) => run.pauses().iter().any(|pause| pause.id == *id),
            Action::Goal(id, _) => run.goal().is_some_and(|goal| goal.id == *id),
            _ => false,
        };
        let run = self.answerable_runs().await?.into_iter().find(is_its_own);
        Ok(run.map(|run| self.in_background(Job::ToScheduledRun(run.id, RunInput::Press(action.clone())))))
    }

    /// `None` if no scheduled run waits for it. Without an id, it must be the only request in the chat.
    pub(super) async fn forward_decision(
        &mut self,
        named: Option<&str>,
        (decision, comment): (Decision, Option<String>),
    ) -> Result<Option<Then>> {
        let mut waiting = Vec::new();
        for run in self.answerable_runs().await? {
            let number = run.scheduled.as_ref().map_or(0, |known| known.number);
            let approvals = run.pauses().iter().filter(|pause| pause.is_approval());
            waiting.extend(approvals.map(|pause| (run.id.clone(), pause.id.clone(), number)));
        }
        waiting.retain(|(_, id, _)| named.is_none_or(|named| named == &**id));
        let own = if named.is_some() { Vec::new() } else { Pauses::of(self.exchange).decidable() };
        Ok(match &waiting[..] {
            [] => None,
            [(run, id, _)] if own.is_empty() => {
                let input = RunInput::Decide(id.clone(), decision, comment);
                Some(self.in_background(Job::ToScheduledRun(run.clone(), input)))
            }
            _ => {
                let theirs = waiting.iter().map(|(_, id, number)| format!("{id} (⏰ {number})"));
                let ids = own.iter().map(PauseId::to_string).chain(theirs).collect::<Vec<_>>().join(", ");
                Some(self.exchange.refuse(t!(self.lang(), "approval-which", ids = ids)))
            }
        })
    }

    pub(super) async fn answer_run(&mut self, number: i64, message: Message) -> Result<Then> {
        let schedules = self.exchange.step.schedules().await?;
        let Some(schedule) = schedules.iter().find(|schedule| schedule.number == number) else {
            return Ok(self.refuse_schedule(ScheduleRefusal::Unknown));
        };
        if !self.may_direct(&schedule.owner) {
            return Ok(self.not_yours());
        }
        if !schedule.is_running {
            return Ok(self.exchange.refuse(t!(self.lang(), "question-closed")));
        }
        let answer = RunInput::Answer(Message { quoted: None, may_continue: false, ..message }.into());
        Ok(self.in_background(Job::ToScheduledRun(schedule.runs_in(), answer)))
    }

    /// In the run's own conversation. An answer is never read as a command.
    pub async fn take_forwarded(&mut self, input: RunInput) -> Result<Then> {
        match input {
            RunInput::Press(action) => self.press(action).await,
            RunInput::Decide(id, decision, comment) => {
                Pauses::of(self.exchange).decide(&self.actor, &id, decision, comment).await
            }
            RunInput::Answer(_) if !self.conversation().awaits_words() => {
                Ok(self.exchange.refuse(t!(self.lang(), "question-closed")))
            }
            RunInput::Answer(message) if self.confirms_goal(&message) => self.confirm_goal().await,
            RunInput::Answer(message) => self.queue().add(*message, RunMode::Chat, false).await,
        }
    }
}
