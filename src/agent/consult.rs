//! Getting a reply from the model: the request, and recovery from what a changed request can mend.

use super::{context, repeats, run::Runner};
use crate::{
    chat::*,
    gateway::Notice,
    model::{ModelError, Profile, Reply, Request, estimate_tokens},
    store::Result,
};
use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

/// How often a request is changed and sent again.
const MAX_MENDS: usize = 4;
/// How often a model that says nothing is asked again. The last time, it is told so.
const MAX_SILENCES: usize = 2;
const NUDGE: &str = "Your reply was empty. Answer the last message now.";
/// Below this many tokens of text, a request with images is too large because of them.
const LITTLE_TEXT: usize = 1000;

pub struct Setback {
    pub failure: Failure,
    /// See [`ModelError::outage`].
    pub outage: Option<Duration>,
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self { failure, outage: None }
    }
}

impl From<ModelError> for Setback {
    fn from(error: ModelError) -> Self {
        Self { failure: error.failure(), outage: error.outage() }
    }
}

/// Streams a reply as a further paragraph of what the run has said so far.
struct Stream<'a> {
    out: &'a (dyn Fn(Progress) + Send + Sync),
    earlier: String,
    has_begun: AtomicBool,
}

impl Stream<'_> {
    fn show(&self, progress: Progress) {
        match progress {
            Progress::Text(text) if !self.earlier.is_empty() && !self.has_begun.swap(true, Ordering::Relaxed) => {
                (self.out)(Progress::Text(format!("\n\n{text}")));
            }
            Progress::Restart if !self.earlier.is_empty() => {
                self.has_begun.store(false, Ordering::Relaxed);
                (self.out)(Progress::Restart);
                (self.out)(Progress::Text(self.earlier.clone()));
            }
            other => (self.out)(other),
        }
    }
}

impl Runner<'_> {
    pub async fn consult(&mut self) -> Result<Result<Reply, Setback>> {
        let profile = match self.agent.profile(self.request.preferences.model.as_deref()) {
            Ok(profile) => profile,
            Err(failure) => return Ok(Err(failure.into())),
        };
        let out: &(dyn Fn(Progress) + Send + Sync) =
            if self.notes.frames.is_empty() { &*self.request.progress } else { &drop };
        let stream = Stream { out, earlier: self.said().join("\n\n"), has_begun: AtomicBool::default() };
        // After a restart, readers may hold half a reply that was never stored.
        if self.notes.frames.is_empty() && !std::mem::replace(&mut self.has_streamed, true) && self.notes.steps > 0 {
            stream.show(Progress::Restart);
        }
        let (mut messages_with_images, mut suspects) = (usize::MAX, Vec::new());
        let (mut mends, mut silences, mut skips_failed_turns) = (0, 0, false);
        loop {
            let window = profile.context_tokens();
            let (mut request, size) = self.compose(profile).await?;
            if skips_failed_turns {
                request.entries = context::answered_turns(&request.entries);
            }
            request.entries.extend((silences == MAX_SILENCES).then(|| Entry::User(Prompt::text(NUDGE))));
            let shown = Box::pin(self.present_files(&mut request, profile, messages_with_images)).await?;
            let error = match profile.complete(&request, &self.request.journal.meter, &|step| stream.show(step)).await {
                Ok(reply) if is_silent(&reply) && silences < MAX_SILENCES => {
                    silences += 1;
                    continue;
                }
                Ok(reply) if request.forbids_calls && !reply.answer.calls.is_empty() => {
                    return Ok(Err(Failure::MaxIterationsExceeded.into()));
                }
                Ok(reply) => {
                    suspects.retain(|image| !request.images.contains_key(image));
                    if !suspects.is_empty() {
                        self.refuse_images(profile, suspects);
                        self.notice(Notice::CannotSeeImages);
                    }
                    return Ok(Ok(reply));
                }
                Err(error) => error,
            };
            tracing::warn!(model = profile.name, %error, "the model failed");
            match error {
                _ if mends == MAX_MENDS => return Ok(Err(error.into())),
                // The real window has just become known, and the next request is fitted to it.
                ModelError::ContextOverflow { .. }
                    if profile.context_tokens() < window && size > context::budget(profile) => {}
                ModelError::ContextOverflow { .. } if shown == 0 || mends == 0 && size > LITTLE_TEXT => {
                    self.learned_budget = Some(size / 2);
                }
                // Not every provider says that an image is at fault, and it would be sent again with every message.
                ModelError::NoImages | ModelError::Refused(_) | ModelError::ContextOverflow { .. } if shown > 0 => {
                    (messages_with_images, suspects) = (usize::from(shown > 1), request.images.into_keys().collect());
                }
                // What a provider's filter refused once would otherwise fail every later message.
                ModelError::Refused(_) if context::answered_turns(&request.entries).len() < request.entries.len() => {
                    skips_failed_turns = true;
                }
                _ => return Ok(Err(error.into())),
            }
            mends += 1;
        }
    }

    /// A request that is valid and fits, with the estimated tokens of its entries.
    async fn compose(&mut self, profile: &Profile) -> Result<(Request, usize)> {
        let (tools, tool_tokens) = self.offered_tools().await;
        let whole = context::budget(profile);
        let mut system = self.system_prompt(whole);
        // Even where the tools alone seem to fill the context, the provider has the last word.
        let room = whole.saturating_sub(tool_tokens + estimate_tokens(&system)).max(whole / 4);
        let budget = self.learned_budget.map_or(room, |learned| learned.min(room));
        let mut size = context::size(self.context());
        if self.notes.frames.is_empty() && (size > budget || self.history.len() > context::MAX_ENTRIES) {
            Box::pin(self.make_room(profile, budget)).await?;
            (system, size) = (self.system_prompt(whole), context::size(self.context()));
        }
        let mut entries = context::paired(self.context());
        let forbids_calls = repeats::warn(&mut entries);
        context::add_backgrounds(&mut entries);
        context::shorten(&mut entries, size.saturating_sub(budget));
        context::add_times(&mut entries, profile);
        let (brief, can_wait) =
            (self.goal_brief(), self.own_goal().is_some() && !self.request.run.authority.owes_answer);
        Ok((Request { system, brief, entries, tools, forbids_calls, can_wait, ..Request::default() }, size.min(budget)))
    }
}

fn is_silent(Reply { answer, is_truncated, .. }: &Reply) -> bool {
    answer.text.trim().is_empty() && answer.calls.is_empty() && !is_truncated
}
