//! The step that stores how far a run has come, and what a run that was cut short finds of it.

use super::turn::Turn;
use crate::{
    chat::*,
    gateway::{Ending, Notice},
    store::{Result, Thread, persist},
};
use serde::{Deserialize, Serialize};

/// In `Run::notes`. Any notes at all are the mark that a prompt may have been sent.
#[derive(Default, Serialize, Deserialize)]
struct Notes {
    ending: Option<Ending>,
    notices: Vec<Notice>,
    /// Names the entries that were stored with these notes, if there were any.
    batch: Option<String>,
}

impl Turn<'_> {
    /// Commits the notes, the session's record and the new entries. True if a message waits that may steer the goal.
    pub(super) async fn save(&mut self) -> Result<bool> {
        if let Some(total) = self.transcriber.cost.take() {
            // Some agents count afresh in each process.
            let cost = if total < self.record.cost { total } else { total - self.record.cost };
            self.request.journal.meter.charge(Usage { cost, ..Usage::default() });
            self.record.cost = total;
        }
        let (entries, turn) = (std::mem::take(&mut self.transcriber.entries), &*self);
        let batch = (!entries.is_empty()).then(fresh_id);
        // The agent will not say it again, so it waits for a database that is away.
        let (thread, is_steered) = persist(|| turn.commit(&entries, batch.as_deref())).await?;
        self.thread = thread;
        self.made_steps |= has_result(&entries);
        self.earlier.extend(entries.into_iter().filter_map(remark));
        Ok(is_steered)
    }

    async fn commit(&self, entries: &[Entry], batch: Option<&str>) -> Result<(Thread, bool)> {
        let (request, journal) = (self.request, &self.request.journal);
        let mut step = journal.step().await?;
        let notes =
            Notes { ending: self.ending.clone(), notices: self.notices.clone(), batch: batch.map(str::to_owned) };
        let former = std::mem::replace(&mut journal.run(&mut step)?.notes, serde_json::to_value(notes)?);
        let is_stored = Notes::deserialize(&former).is_ok_and(|former| former.batch.as_deref() == batch);
        let entries = if is_stored { &[] } else { entries };
        for entry in entries {
            step.append(&self.thread.id, entry).await?;
            match entry {
                Entry::Assistant(Answer { calls, .. }) => {
                    for call in calls.iter().cloned() {
                        step.emit(&journal.origin.request, EventKind::ToolCall { call, requires_approval: false });
                    }
                }
                Entry::Tool(result) => step.emit(&journal.origin.request, EventKind::ToolResult(result.clone())),
                Entry::User(_) => {}
            }
        }
        let thread = step.thread(&self.thread.id).await?;
        thread.on_gateway.session = Some(self.record.clone().into());
        let thread = thread.clone();
        let serves_goal = request.run.authority.serves_goal && thread.pursued_goal().is_some();
        let is_steered = serves_goal && step.has_steering_message(&request.settings.now()).await?;
        step.commit().await.map(|()| (thread, is_steered))
    }

    /// Takes up what an earlier attempt has stored, and gives how its prompt ended.
    pub(super) async fn recover(&mut self) -> Result<Ending> {
        let (run, store) = (&self.request.run, &self.request.journal.store);
        let Notes { ending, notices, .. } = Notes::deserialize(&run.notes).unwrap_or_default();
        let history = store.history(&run.thread, self.thread.view.head, run.after).await?;
        self.earlier = history.into_iter().filter_map(|recorded| remark(recorded.entry)).collect();
        self.notices = notices;
        Ok(ending.unwrap_or(Ending::Failed(Failure::AgentCutOff)))
    }
}

pub(super) fn has_result(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| matches!(entry, Entry::Tool(_)))
}

fn remark(entry: Entry) -> Option<String> {
    match entry {
        Entry::Assistant(answer) if !answer.text.is_empty() => Some(answer.text),
        _ => None,
    }
}
