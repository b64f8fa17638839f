//! The step that stores how far a run has come.

use super::turn::Turn;
use crate::{chat::*, store::Result};
use serde_json::json;

impl Turn<'_> {
    /// Commits the mark, the session's record and the new entries. True if a message waits that may steer the goal.
    pub(super) async fn save(&mut self) -> Result<bool> {
        let (request, journal) = (self.request, &self.request.journal);
        if let Some(total) = self.transcriber.cost.take() {
            // Some agents count afresh in each process.
            let cost = if total < self.record.cost { total } else { total - self.record.cost };
            journal.meter.charge(Usage { cost, ..Usage::default() });
            self.record.cost = total;
        }
        let mut step = journal.step().await?;
        journal.run(&mut step)?.notes = json!("sent");
        for entry in std::mem::take(&mut self.transcriber.entries) {
            step.append(&self.thread.id, &entry).await?;
            match entry {
                Entry::Assistant(Answer { text, calls, .. }) => {
                    self.earlier.extend(Some(text).filter(|text| !text.is_empty()));
                    for call in calls {
                        step.emit(&journal.origin.request, EventKind::ToolCall { call, requires_approval: false });
                    }
                }
                Entry::Tool(result) => {
                    self.made_steps = true;
                    step.emit(&journal.origin.request, EventKind::ToolResult(result));
                }
                Entry::User(_) => {}
            }
        }
        let thread = step.thread(&self.thread.id).await?;
        thread.on_gateway.session = Some(self.record.clone().into());
        self.thread = thread.clone();
        let is_steered = self.served_goal().is_some() && step.has_steering_message(&request.settings.now()).await?;
        step.commit().await.map(|()| is_steered)
    }
}
