//! How far a run has got, beyond what the history says.

use crate::{
    chat::*,
    gateway::RunRequest,
    store::{Input, Origin, Result, RunMode},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Kept in `Run::notes` with every step, and in `Interrupt::token` across a pause.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// Model calls so far, subagents' too.
    pub steps: u32,
    /// The subagents at work, outermost first.
    pub frames: Vec<Frame>,
    /// What a person said to the next call.
    pub response: Option<Response>,
    /// The next call may have had its effect, so it must not be made again.
    pub has_begun: bool,
    /// To go out with the answer.
    pub files: Vec<File>,
    /// Everyone who has steered the run is an admin. An admin's approval does not make a member's run an admin's.
    pub is_admin: bool,
    /// A goal's grant covers the work on it, not what other members ask for meanwhile.
    pub serves_goal: bool,
    /// The workspace as it was when a goal's files were last sent.
    pub delivered: Option<BlobId>,
}

/// A subagent's own context.
#[derive(Serialize, Deserialize)]
pub struct Frame {
    pub call: ToolCall,
    pub subagent: String,
    pub started_at: Time,
    pub entries: Vec<Entry>,
}

impl Notes {
    pub fn of(RunRequest { run, journal, thread, .. }: &RunRequest) -> Result<Self> {
        let Origin { is_admin, sender, .. } = &journal.origin;
        Ok(match &run.input {
            _ if !run.notes.is_null() => Self::deserialize(&run.notes)?,
            Input::Prompt(_) => {
                let serves_goal = matches!(run.mode, RunMode::GoalStart { .. } | RunMode::Continuation { .. })
                    || thread.goal.as_ref().is_some_and(|goal| goal.owner.id == sender.id);
                // Its file may have been written while the task was talked over, or by a run that was cut short.
                let is_start = matches!(run.mode, RunMode::GoalStart { .. });
                let delivered = thread.view.manifest.clone().filter(|_| serves_goal && !is_start);
                Self { is_admin: *is_admin, serves_goal, delivered, ..Self::default() }
            }
            Input::Resume { interrupt, response } => {
                let paused = Self::deserialize(&interrupt.token)?;
                let (is_admin, response) = (paused.is_admin && *is_admin, Some(response.clone()));
                Self {
                    steps: 0,
                    files: Vec::new(),
                    is_admin,
                    response,
                    delivered: thread.view.manifest.clone(),
                    ..paused
                }
            }
        })
    }

    pub fn encode(&self) -> Result<Value> {
        Ok(serde_json::to_value(self)?)
    }
}
