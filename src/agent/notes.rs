//! How far a run has got, beyond what the history says.

use super::writes::Held;
use crate::{
    chat::*,
    gateway::RunRequest,
    store::{Input, Result},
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
    /// What the next call writes, once that is approved.
    pub held: Option<Held>,
    /// To go out with the answer.
    pub files: Vec<File>,
    /// The files that an answer can name without their being sent.
    pub delivered: Option<BlobId>,
    /// Until when the goal is to wait, and why.
    pub wait: Option<(Time, Option<String>)>,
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
    pub fn of(RunRequest { run, thread, .. }: &RunRequest) -> Result<Self> {
        let delivered = thread.view.manifest.clone();
        Ok(match &run.input {
            _ if !run.notes.is_null() => Self::deserialize(&run.notes)?,
            Input::Prompt(_) => {
                // A goal's file may have been written while the task was talked over, or by a run that was cut short.
                let is_for_goal = run.mode.goal_revision().is_some();
                Self { delivered: delivered.filter(|_| !is_for_goal), ..Self::default() }
            }
            Input::Resume { interrupt, response, .. } => {
                let (paused, response) = (Self::deserialize(&interrupt.token)?, Some(response.clone()));
                Self { steps: 0, files: Vec::new(), response, delivered, ..paused }
            }
        })
    }

    pub fn encode(&self) -> Result<Value> {
        Ok(serde_json::to_value(self)?)
    }
}
