//! The run loop. What to do next follows from the stored history and notes alone, so a crash needs no code of its own.

use super::{Agent, notes::Notes, skills::Skill, tools::Output, workspace::Workspace};
use crate::{
    chat::*,
    gateway::{Ending, Notice, RunEnd, RunRequest},
    store::{Remembered, Result, Step, Thread},
};
use std::{borrow::Cow, sync::Arc, time::Duration};

const INTERRUPTED: &str = "The call was interrupted while it ran, so its outcome is unknown. It was not repeated. \
    Check whether it took effect before you make it again, and tell the user.";

/// False for a call that was rejected, refused or cancelled before it began.
pub fn has_run(result: &ToolResult) -> bool {
    result.success || !result.took.is_zero() || result.output == INTERRUPTED
}

pub struct Runner<'a> {
    pub agent: &'a Agent,
    pub request: &'a RunRequest,
    /// As of the last step.
    pub thread: Cow<'a, Thread>,
    pub history: Vec<Recorded>,
    /// As the run found them.
    pub memories: Vec<Remembered>,
    pub skills: Vec<Arc<Skill>>,
    pub notes: Notes,
    notices: Vec<Notice>,
    /// A smaller context than the settings state, once the provider has refused a request as too long.
    pub learned_budget: Option<usize>,
    /// Readers have heard all that this run has said.
    pub has_streamed: bool,
    /// Messages were waiting when the last call's result was stored.
    pub has_queue: bool,
}

impl<'a> Runner<'a> {
    pub async fn load(agent: &'a Agent, request: &'a RunRequest) -> Result<Self> {
        let RunRequest { thread, memory_chat, .. } = request;
        let stored = agent.store.history_and_memories(thread, memory_chat, agent.settings.agent.memory_chars);
        let (stored, skills) = tokio::join!(stored, agent.tools.skills(thread.project.as_ref()));
        let (history, memories) = stored?;
        Ok(Self {
            agent,
            request,
            thread: Cow::Borrowed(&request.thread),
            history,
            memories,
            skills,
            notes: Notes::of(request)?,
            notices: Vec::new(),
            learned_budget: None,
            has_streamed: false,
            has_queue: false,
        })
    }

    // The rarer paths are boxed, so that a run that only streams text stays small.
    pub async fn run(mut self) -> Result<RunEnd> {
        if !self.attached().is_empty() && self.request.run.notes.is_null() {
            Box::pin(self.take_attachments()).await?;
        }
        let ending = loop {
            let ending = match self.next_call() {
                _ if self.request.stop.is_cancelled() => Some(Ending::Cancelled),
                Some(call) => Box::pin(self.act(call)).await?,
                None => self.think().await?,
            };
            if let Some(ending) = ending {
                break ending;
            }
        };
        if matches!(ending, Ending::Cancelled | Ending::Failed(_) | Ending::Outage { .. }) {
            Box::pin(self.abandon()).await?;
        }
        match &ending {
            _ if self.thread.pursued_goal().is_none() => {}
            Ending::Answered(answer) => Box::pin(self.add_deliverables(&answer.text)).await?,
            Ending::Paused(_) | Ending::Yielded | Ending::Failed(Failure::MaxIterationsExceeded) => {
                Box::pin(self.add_deliverables("")).await?
            }
            _ => {}
        }
        Ok(RunEnd { earlier: self.said(), files: self.notes.files, notices: self.notices, ..ending.into() })
    }

    /// What the innermost subagent sees, or else the agent.
    pub fn context(&self) -> Box<dyn DoubleEndedIterator<Item = &Entry> + Send + '_> {
        match self.notes.frames.last() {
            Some(frame) => Box::new(frame.entries.iter()),
            None => Box::new(self.history.iter().map(|recorded| &recorded.entry)),
        }
    }

    /// The first call without a result. Results are stored in the order of their calls.
    fn next_call(&self) -> Option<ToolCall> {
        match self.context().rev().enumerate().find(|(_, entry)| !matches!(entry, Entry::Tool(_)))? {
            (results, Entry::Assistant(answer)) => answer.calls.get(results).cloned(),
            _ => None,
        }
    }

    /// Closes every open call and subagent, so that each is on record as ended.
    async fn abandon(&mut self) -> Result<()> {
        loop {
            match self.next_call() {
                Some(call) => self.settle(call, self.unfinished(), Duration::ZERO, None).await?,
                None if self.notes.frames.is_empty() => return Ok(()),
                None => self.finish_task(Err("The run ended before the subagent finished.".to_owned())).await?,
            }
        }
    }

    /// The result of the next call, if it is never completed.
    pub fn unfinished(&self) -> Output {
        Output::failure(if self.notes.has_begun { INTERRUPTED } else { super::context::CANCELLED })
    }

    pub fn pause(&self, ask: Ask) -> Result<Ending> {
        Ok(Ending::Paused(Interrupt { ask, token: self.notes.encode()? }))
    }

    /// What the model has said beside its calls in this run.
    pub fn said(&self) -> Vec<String> {
        let first = self.history.partition_point(|recorded| recorded.seq <= self.request.run.after);
        let said = self.history[first..].iter().filter_map(|recorded| match &recorded.entry {
            Entry::Assistant(answer) if !answer.text.trim().is_empty() => Some(answer.text.clone()),
            _ => None,
        });
        said.collect()
    }

    pub fn notice(&mut self, notice: Notice) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    pub fn workspace(&self) -> Workspace<'_> {
        Workspace {
            store: &self.agent.store,
            conversation: &self.request.journal.conversation,
            limits: &self.agent.settings.tools,
            thread: &self.thread,
        }
    }

    /// Adds an entry to the current context.
    pub async fn append(&mut self, step: &mut Step, entry: Entry) -> Result<()> {
        match self.notes.frames.last_mut() {
            Some(frame) => frame.entries.push(entry),
            None => {
                let seq = step.append(&self.thread.id, &entry).await?;
                self.history.push(Recorded { seq, at: Time::now(), entry });
            }
        }
        Ok(())
    }

    /// Commits `step` together with the notes.
    pub async fn commit(&mut self, mut step: Step) -> Result<()> {
        self.request.journal.run(&mut step)?.notes = self.notes.encode()?;
        self.thread = Cow::Owned(step.thread(&self.thread.id).await?.clone());
        step.commit().await
    }

    pub async fn save_notes(&mut self) -> Result<()> {
        let step = self.request.journal.step().await?;
        self.commit(step).await
    }
}
