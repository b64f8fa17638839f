//! What happens in a conversation, as the API replays it.

use super::{ApprovalStatus, Button, CardId, File, PauseId, RequestId, Time, ToolCall, ToolResult, Usage};
use crate::i18n::{Lang, t};
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Counts from 1 within the conversation, without gaps.
    pub number: i64,
    pub request: RequestId,
    pub at: Time,
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Started,
    /// A final message. `is_answer` marks the agent's answer, which the text deltas before it led up to.
    Message {
        text: String,
        is_answer: bool,
        buttons: Vec<Button>,
        files: Vec<File>,
        card: Option<CardId>,
    },
    ToolCall {
        call: ToolCall,
        requires_approval: bool,
    },
    ToolResult(ToolResult),
    ApprovalRequired {
        approval: PauseId,
        call: ToolCall,
    },
    ApprovalResponse {
        approval: PauseId,
        status: ApprovalStatus,
    },
    /// `text` is what the user was told. `Done` still follows.
    Error {
        failure: Failure,
        text: String,
    },
    /// The request's last event: no turn of it is left, a goal's continuations included.
    Done {
        finish: Finish,
        usage: Usage,
        took: Duration,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Stop,
    ApprovalRequired,
    Question,
    /// The message waits for an approval to be decided. It runs then, and gets a second `Done`.
    Held,
    Cancelled,
    /// Nothing was done, and a message says why.
    Refused,
    GoalRefused(super::GoalRefusal),
    /// A goal may still be saved, or a run may still be going.
    Unknown,
    Error,
}

/// Why a turn gave no answer. A provider's own words go to the log only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Failure {
    LlmTimeout,
    LlmError,
    LlmUnreachable,
    /// The key was rejected, or the account has no credit.
    LlmAuth,
    LlmUnknownModel,
    MaxIterationsExceeded,
    /// The model kept writing tool calls that could not be read.
    BrokenToolCall,
    BudgetExceeded,
    GatewayUnreachable,
    GatewayDenied,
    GatewayBusy,
    GatewayRefused,
    RunFailed,
    AgentNotStarted,
    AgentLogin,
    /// Its process ended in mid-turn, or ours did.
    AgentCutOff,
    AgentSessionLost,
    /// The thread's folder is on another host.
    AgentElsewhere,
    AgentRefused,
    Internal,
}

impl Failure {
    /// The name that the API and the metrics use, such as `LLM_TIMEOUT`.
    pub fn code(self) -> String {
        <&str>::from(self).to_owned()
    }

    /// That of its message.
    pub fn key(self) -> String {
        format!("failure-{}", self.code().to_lowercase().replace('_', "-"))
    }

    pub fn describe(self, lang: Lang) -> String {
        t!(lang, &self.key())
    }

    /// Whether the gateway or its model is at fault, and not this one request.
    pub fn is_outage(self) -> bool {
        use Failure::*;
        !matches!(
            self,
            MaxIterationsExceeded | BrokenToolCall | BudgetExceeded | GatewayBusy | GatewayRefused | Internal
        )
    }
}

/// A run's progress. It is never stored, and may be dropped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Text(String),
    /// The text so far is not the answer: a new message begins.
    Restart,
    /// The agent is using this tool.
    Tool(String),
    /// The steps that the agent means to take, a line each.
    Plan(String),
    /// How the work on a goal stands, in words. Only sessions get it, since they have no card.
    Goal(String),
}
