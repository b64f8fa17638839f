//! One step of the model.

use super::{consult::Setback, run::Runner, tools::Invocation, workspace::Location, writes::Stakes};
use crate::{
    access::Ruling,
    chat::*,
    gateway::{Ending, Notice},
    store::Result,
};

impl Runner<'_> {
    pub async fn think(&mut self) -> Result<Option<Ending>> {
        if self.goal().is_some()
            && let Some(ending) = Box::pin(self.break_off()).await?
        {
            return Ok(Some(ending));
        }
        if self.notes.steps >= self.agent.settings.agent.max_steps {
            return Ok(Some(Ending::Failed(Failure::MaxIterationsExceeded)));
        }
        if self.notes.steps > 0 && self.is_over_budget().await? {
            return Ok(Some(Ending::Failed(Failure::BudgetExceeded)));
        }
        let stop = &self.request.stop;
        let Some(reply) = stop.run_until_cancelled(self.consult()).await else { return Ok(Some(Ending::Cancelled)) };
        self.notes.steps += 1;
        let is_subagent = !self.notes.frames.is_empty();
        let reply = match reply? {
            Ok(reply) => reply,
            Err(Setback { failure, outage: Some(retry_after) }) if self.goal().is_some() && !is_subagent => {
                return Ok(Some(Ending::Outage { failure, retry_after, made_steps: self.notes.steps > 1 }));
            }
            Err(Setback { failure, .. }) if is_subagent => {
                Box::pin(self.finish_task(Err(format!("The subagent's model failed: {}.", failure.code())))).await?;
                return Ok(None);
            }
            Err(Setback { failure, .. }) => return Ok(Some(Ending::Failed(failure))),
        };
        if reply.used_fallback {
            self.notice(Notice::UsedFallback);
        }
        if !reply.answer.calls.is_empty() {
            Box::pin(self.store_calls(reply.answer)).await?;
        } else if is_subagent {
            Box::pin(self.finish_task(Ok(reply.answer.text))).await?;
        } else {
            if reply.is_truncated {
                self.notice(Notice::Truncated);
            }
            return Ok(Some(Ending::Answered(reply.answer)));
        }
        Ok(None)
    }

    /// The manager checks before a run; this keeps a long run from going far past a limit.
    async fn is_over_budget(&self) -> Result<bool> {
        let (journal, settings) = (&self.request.journal, self.request.settings.now());
        self.agent.store.is_over_budget(&settings.limits, &journal.origin.sender.id, &journal.conversation).await
    }

    /// As far as the arguments show. What a script writes is known only once it has run.
    pub fn foresee(&self, invocation: &Invocation) -> Stakes {
        let workspace = self.workspace();
        match invocation.written_path().map(|path| workspace.locate(path)) {
            Some(Ok(Location::Project(..))) => Stakes::ProjectFiles,
            _ => Stakes::Nothing,
        }
    }

    async fn store_calls(&mut self, answer: Answer) -> Result<()> {
        let mut events = Vec::new();
        for call in &answer.calls {
            let requires_approval = match self.invocation(call) {
                Ok(invocation) => {
                    matches!(self.rule_on_call(call, self.foresee(&invocation)).await?, Ruling::NeedsApproval(_))
                }
                Err(_) => false,
            };
            events.push(EventKind::ToolCall { call: call.clone(), requires_approval });
        }
        let mut step = self.request.journal.step().await?;
        events.into_iter().for_each(|event| step.emit(&self.request.journal.origin.request, event));
        self.append(&mut step, Entry::Assistant(answer)).await?;
        self.commit(step).await
    }
}
