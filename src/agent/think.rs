//! One step of the model, and recovery from the refusals that a changed request can mend.

use super::{context, gate::Gate, run::Runner};
use crate::{
    chat::*,
    gateway::{Ending, Notice},
    model::{ModelError, Profile, Reply, Request, estimate_tokens},
    store::Result,
};

/// How often a request is changed and sent again.
const MAX_MENDS: usize = 4;
/// Below this many tokens of text, a request with images is too large because of them.
const LITTLE_TEXT: usize = 1000;

impl Runner<'_> {
    pub async fn think(&mut self) -> Result<Option<Ending>> {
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
            Err(failure) if is_subagent => {
                Box::pin(self.finish_task(Err(format!("The subagent's model failed: {}.", failure.code())))).await?;
                return Ok(None);
            }
            Err(failure) => return Ok(Some(Ending::Failed(failure))),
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
        let (journal, limits) = (&self.request.journal, &self.agent.settings.limits);
        self.agent.store.is_over_budget(limits, &journal.origin.sender.id, &journal.conversation).await
    }

    async fn store_calls(&mut self, answer: Answer) -> Result<()> {
        let mut step = self.request.journal.step().await?;
        for call in &answer.calls {
            let requires_approval = self.invocation(call).is_ok() && matches!(self.gate(&call.name), Gate::Ask { .. });
            step.emit(
                &self.request.journal.origin.request,
                EventKind::ToolCall { call: call.clone(), requires_approval },
            );
        }
        self.append(&mut step, Entry::Assistant(answer)).await?;
        self.commit(step).await
    }

    async fn consult(&mut self) -> Result<Result<Reply, Failure>> {
        let profile = match self.agent.profile(self.request.preferences.model.as_deref()) {
            Ok(profile) => profile,
            Err(failure) => return Ok(Err(failure)),
        };
        let progress: &(dyn Fn(Progress) + Send + Sync) =
            if self.notes.frames.is_empty() { &*self.request.progress } else { &drop };
        let mut messages_with_images = if self.may_show_images(profile) { usize::MAX } else { 0 };
        let (mut mends, mut has_dropped_images, mut skips_failed_turns) = (0, false, false);
        loop {
            let (mut request, size) = self.compose(profile).await?;
            if skips_failed_turns {
                request.entries = context::answered_turns(&request.entries);
            }
            let shown = Box::pin(self.present_files(&mut request, messages_with_images)).await?;
            if self.notes.steps > 0 || mends > 0 {
                progress(Progress::Restart);
            }
            let error = match profile.complete(&request, &self.request.journal.meter, progress).await {
                Ok(reply) => {
                    if has_dropped_images {
                        self.agent.blind_models.lock().insert(profile.name.clone());
                        self.notice(Notice::CannotSeeImages);
                    } else if !request.images.is_empty() {
                        self.agent.blind_models.lock().remove(&profile.name);
                    }
                    return Ok(Ok(reply));
                }
                Err(error) => error,
            };
            tracing::warn!(model = profile.name, %error, "the model failed");
            match error {
                _ if mends == MAX_MENDS => return Ok(Err(error.failure())),
                ModelError::ContextOverflow if shown == 0 || mends == 0 && size > LITTLE_TEXT => {
                    self.learned_budget = Some(size / 2);
                }
                // Not every provider says that an image is at fault, and it would be sent again with every message.
                ModelError::NoImages | ModelError::Refused(_) | ModelError::ContextOverflow if shown > 0 => {
                    (messages_with_images, has_dropped_images) = (usize::from(shown > 1), shown == 1);
                }
                // What a provider's filter refused once would otherwise fail every later message.
                ModelError::Refused(_) if context::answered_turns(&request.entries).len() < request.entries.len() => {
                    skips_failed_turns = true;
                }
                _ => return Ok(Err(error.failure())),
            }
            mends += 1;
        }
    }

    /// A request that is valid and fits, with the estimated tokens of its entries.
    async fn compose(&mut self, profile: &Profile) -> Result<(Request, usize)> {
        let (tools, tool_tokens) = if profile.is_starter() { Default::default() } else { self.offered_tools().await };
        let mut system = self.system_prompt(profile);
        let whole = context::budget(profile);
        // Even where the tools alone seem to fill the context, the provider has the last word.
        let room = whole.saturating_sub(tool_tokens + estimate_tokens(&system)).max(whole / 4);
        let budget = self.learned_budget.map_or(room, |learned| learned.min(room));
        let mut size = context::size(self.context());
        if self.notes.frames.is_empty() && (size > budget || self.history.len() > context::MAX_ENTRIES) {
            Box::pin(self.make_room(profile, budget)).await?;
            (system, size) = (self.system_prompt(profile), context::size(self.context()));
        }
        let mut entries = context::paired(self.context());
        context::shorten(&mut entries, size.saturating_sub(budget));
        Ok((Request { system, entries, tools, ..Request::default() }, size.min(budget)))
    }
}
