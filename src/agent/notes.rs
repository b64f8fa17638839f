//! How far a run has got, beyond what the history says.

use crate::{
    chat::*,
    store::{Input, Origin, Result, Run},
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
    pub fn of(run: &Run, origin: &Origin) -> Result<Self> {
        Ok(match &run.input {
            _ if !run.notes.is_null() => Self::deserialize(&run.notes)?,
            Input::Prompt(_) => Self { is_admin: origin.is_admin, ..Self::default() },
            Input::Resume { interrupt, response } => {
                let Self { frames, is_admin, .. } = Self::deserialize(&interrupt.token)?;
                let is_admin = is_admin && origin.is_admin;
                Self { frames, is_admin, response: Some(response.clone()), ..Self::default() }
            }
        })
    }

    pub fn encode(&self) -> Result<Value> {
        Ok(serde_json::to_value(self)?)
    }
}
