//! Replacing a thread's older turns by a summary.

use super::{Agent, context, prompt, run::Runner, skills};
use crate::{
    chat::*,
    gateway::Notice,
    model::{Profile, Request},
    store::{Journal, Result, Thread, View},
};
use std::borrow::Cow;

/// How much of one call or result the summary's writer sees.
const EXCERPT_CHARS: usize = 2000;
const KEPT_SKILLS: usize = 10;

/// The turns before the newest ones that fit in `tokens`. The last turn always stays, and no turn is split.
pub fn older(history: &[Recorded], tokens: usize) -> &[Recorded] {
    let (mut cut, mut size) = (None, 0);
    for (index, recorded) in history.iter().enumerate().rev() {
        size += context::size([&recorded.entry]);
        if cut.is_some() && (size > tokens || history.len() - index > context::MAX_ENTRIES / 4) {
            break;
        }
        if matches!(recorded.entry, Entry::User(_)) {
            cut = Some(index);
        }
    }
    &history[..cut.unwrap_or(0)]
}

/// `summary` takes the place of `older`.
pub async fn save(journal: &Journal, thread: &ThreadId, older: &[Recorded], summary: Option<String>) -> Result<Thread> {
    let mut step = journal.step().await?;
    let thread = step.thread(thread).await?;
    let view = &mut thread.view;
    (view.floor, view.summary) = (older.last().map_or(view.floor, |last| last.seq), summary);
    for name in skills::loaded_in(older.iter().map(|recorded| &recorded.entry)) {
        view.skills.retain(|earlier| *earlier != name);
        view.skills.push(name);
    }
    view.skills.drain(..view.skills.len().saturating_sub(KEPT_SKILLS));
    let thread = thread.clone();
    step.commit().await?;
    Ok(thread)
}

impl Agent {
    /// A summary of `older` and of the summary before it, written from at most `budget` tokens.
    pub(super) async fn summarise(
        &self,
        profile: &Profile,
        meter: &Meter,
        view: &View,
        older: &[Recorded],
        budget: usize,
    ) -> Result<String, Failure> {
        let earlier = view.summary.iter().map(|summary| format!("Summary so far: {summary}"));
        let lines: Vec<_> = earlier.chain(older.iter().map(|recorded| line(&recorded.entry))).collect();
        let entries = vec![Entry::User(Prompt::text(context::cap_tokens(&lines.join("\n\n"), budget)))];
        let request = Request { system: prompt::SUMMARISE.to_owned(), entries, ..Request::default() };
        let deadline = profile.allowance(self.settings.agent.compaction_timeout.0);
        let reply = tokio::time::timeout(deadline, profile.complete(&request, meter, &drop)).await;
        let reply = reply.map_err(|_| Failure::LlmTimeout)?.map_err(|error| {
            tracing::warn!(model = profile.name, %error, "the model wrote no summary");
            error.failure()
        })?;
        match reply.answer.text.trim() {
            "" => Err(Failure::LlmError),
            summary => Ok(context::cap_tokens(summary, context::budget(profile) / 4)),
        }
    }
}

fn line(entry: &Entry) -> String {
    match entry {
        Entry::User(prompt) => {
            let files = prompt.files.iter().map(|file| format!("\n(attached {})", file.name));
            format!("User: {}{}", prompt.text, files.collect::<String>())
        }
        Entry::Assistant(answer) => {
            let call = |call: &ToolCall| {
                format!("\n(called {} with {})", call.name, clip(&call.arguments.to_string(), EXCERPT_CHARS))
            };
            format!("Assistant: {}{}", answer.text, answer.calls.iter().map(call).collect::<String>())
        }
        Entry::Tool(result) => format!("Result of {}: {}", result.name, context::cap(&result.output, EXCERPT_CHARS)),
    }
}

impl Runner<'_> {
    /// Without a summary the older turns go all the same, so that neither a retry nor a restart meets them again.
    pub async fn make_room(&mut self, profile: &Profile, budget: usize) -> Result<()> {
        let (journal, view) = (&self.request.journal, &self.thread.view);
        let older = older(&self.history, budget / 3);
        let Some(floor) = older.last().map(|recorded| recorded.seq) else { return Ok(()) };
        let summary = self.agent.summarise(profile, &journal.meter, view, older, budget).await;
        let failure = summary.as_ref().err().copied();
        let saved = save(journal, &self.thread.id, older, summary.ok().or_else(|| view.summary.clone())).await?;
        if let Some(failure) = failure {
            tracing::warn!(?failure, "dropping the oldest turns without a summary");
            self.notice(Notice::HistoryDropped);
        }
        self.thread = Cow::Owned(saved);
        self.history.retain(|recorded| recorded.seq > floor);
        Ok(())
    }
}
