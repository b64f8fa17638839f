//! The messages of version 1 of the protocol, as far as we read them. No side field costs a message.

use crate::chat::Usage;
use serde::Deserialize;
use serde_json::Value;
use serde_with::{DefaultOnError, VecSkipError, serde_as};
use std::path::PathBuf;

#[derive(Debug, Deserialize)]
pub struct Frame {
    pub id: Option<Value>,
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
    #[serde(default)]
    pub result: Value,
    pub error: Option<RpcError>,
}

#[derive(Debug, Default, Deserialize, thiserror::Error)]
#[serde(default)]
#[error("{message} (code {code}, data {data})")]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    pub data: Value,
}

#[serde_as]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Greeting {
    pub protocol_version: u32,
    #[serde_as(as = "DefaultOnError")]
    pub agent_info: AgentInfo,
    /// Flags and empty objects, at any depth.
    agent_capabilities: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AgentInfo {
    pub name: String,
    pub version: String,
}

impl Greeting {
    pub fn offers(&self, pointer: &str) -> bool {
        self.agent_capabilities.pointer(pointer).is_some_and(|offer| offer.is_object() || *offer == true)
    }
}

/// The reply to `session/new`, `load` or `resume`. `modes` and `models` are the older form of the options.
#[serde_as]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Opened {
    pub session_id: String,
    #[serde_as(as = "DefaultOnError<VecSkipError<_>>")]
    pub config_options: Vec<Selector>,
    #[serde_as(as = "DefaultOnError")]
    pub modes: Option<Selector>,
    #[serde_as(as = "DefaultOnError")]
    pub models: Option<Selector>,
}

#[derive(Clone, Deserialize)]
pub struct Selector {
    /// Only an option has one.
    pub id: Option<String>,
    pub category: Option<String>,
    #[serde(rename = "currentValue", alias = "currentModeId", alias = "currentModelId")]
    pub current: String,
    #[serde(alias = "availableModes", alias = "availableModels")]
    options: Vec<Choice>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
enum Choice {
    One {
        #[serde(alias = "id", alias = "modelId")]
        value: String,
    },
    Group {
        options: Vec<Choice>,
    },
}

impl Selector {
    pub fn values(&self) -> Vec<String> {
        fn values(choice: &Choice) -> Vec<String> {
            match choice {
                Choice::One { value } => vec![value.clone()],
                Choice::Group { options } => options.iter().flat_map(values).collect(),
            }
        }
        self.options.iter().flat_map(values).collect()
    }
}

#[derive(Debug, Deserialize)]
#[serde(tag = "sessionUpdate", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Update {
    AgentMessageChunk {
        content: Block,
        message_id: Option<String>,
        #[serde(default, rename = "_meta")]
        meta: Value,
    },
    #[serde(alias = "tool_call_update")]
    ToolCall(Call),
    Plan {
        entries: Vec<PlanEntry>,
    },
    #[serde(rename = "usage_update")]
    Usage {
        cost: Option<Cost>,
    },
    #[serde(rename = "session_info_update")]
    SessionInfo {
        #[serde(default, rename = "_meta")]
        meta: Value,
    },
    #[serde(other)]
    Other,
}

/// Any content but text has none.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Block {
    pub text: String,
}

#[derive(Debug, Deserialize)]
pub struct PlanEntry {
    pub content: String,
    pub status: Option<Status>,
}

/// Of the whole session.
#[derive(Debug, Deserialize)]
pub struct Cost {
    pub amount: f64,
}

/// A tool call, or those of its fields that have changed.
#[serde_as]
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Call {
    pub tool_call_id: String,
    pub name: Option<String>,
    pub title: Option<String>,
    pub kind: Option<Kind>,
    pub status: Option<Status>,
    pub raw_input: Option<Value>,
    pub raw_output: Option<Value>,
    #[serde_as(as = "Option<VecSkipError<_>>")]
    pub content: Option<Vec<CallContent>>,
    pub locations: Option<Vec<Location>>,
    /// Each agent's own additions.
    #[serde(rename = "_meta")]
    pub meta: Box<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Read,
    Search,
    Edit,
    Delete,
    Move,
    Execute,
    Fetch,
    /// A subagent, or a plan.
    Think,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    InProgress,
    Completed,
    Failed,
    #[serde(other)]
    Pending,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum CallContent {
    Content { content: Block },
    Diff { path: PathBuf, old_text: Option<String>, new_text: Option<String> },
}

#[derive(Clone, Debug, Deserialize)]
pub struct Location {
    pub path: PathBuf,
}

impl Call {
    pub fn update(&mut self, newer: Self) {
        let older = std::mem::take(self);
        *self = Self {
            tool_call_id: newer.tool_call_id,
            name: newer.name.or(older.name),
            title: newer.title.or(older.title),
            kind: newer.kind.or(older.kind),
            status: newer.status.or(older.status),
            raw_input: newer.raw_input.or(older.raw_input),
            raw_output: newer.raw_output.or(older.raw_output),
            content: newer.content.or(older.content),
            locations: newer.locations.or(older.locations),
            meta: if newer.meta.is_null() { older.meta } else { newer.meta },
        };
    }

    /// OpenCode's permission requests leave out a read's file and a command's folder, which the call itself has.
    pub fn fill_in_from(&mut self, known: &Self) {
        self.locations.take_if(|locations| locations.is_empty());
        if let (Some(Value::Object(asked)), Some(Value::Object(known))) = (&mut self.raw_input, &known.raw_input) {
            for (name, value) in known {
                asked.entry(name.clone()).or_insert_with(|| value.clone());
            }
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, Some(Status::Completed | Status::Failed))
    }

    pub fn text(&self) -> String {
        let texts = self.content.iter().flatten().filter_map(|content| match content {
            CallContent::Content { content } => Some(&*content.text),
            CallContent::Diff { .. } => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }

    /// OpenCode sends its plan only as a call.
    pub fn todos(&self) -> Option<Vec<PlanEntry>> {
        let input = self.raw_input.as_ref().filter(|_| self.title.as_deref() == Some("todowrite"))?;
        Vec::deserialize(&input["todos"]).ok()
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Permission {
    /// The request's.
    #[serde(skip)]
    pub id: Value,
    pub tool_call: Call,
    pub options: Vec<PermissionOption>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PermissionOption {
    pub option_id: String,
    pub kind: String,
}

/// The reply to a prompt.
#[serde_as]
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Stop {
    pub stop_reason: StopReason,
    #[serde_as(as = "DefaultOnError")]
    usage: Tokens,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    MaxTokens,
    MaxTurnRequests,
    Refusal,
    Cancelled,
    #[default]
    #[serde(other)]
    EndTurn,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tokens {
    input_tokens: u64,
    output_tokens: u64,
    /// With those that were read from a cache.
    total_tokens: u64,
}

impl Stop {
    pub fn usage(&self) -> Usage {
        let Tokens { input_tokens, output_tokens, total_tokens } = self.usage;
        let prompt_tokens = input_tokens.max(total_tokens.saturating_sub(output_tokens));
        Usage { prompt_tokens, completion_tokens: output_tokens, cost: 0.0 }
    }
}
