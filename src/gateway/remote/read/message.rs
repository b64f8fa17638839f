//! One LangChain message.

use super::{Question, items, text};
use crate::chat::{Answer, Entry, Failure, Prompt, ToolCall, ToolResult, Usage, clip, strip_reasoning};
use serde_json::{Map, Value};
use std::time::Duration;

/// Where a message of ours notes the standing instructions that were added to its text.
pub const INSTRUCTIONS: &str = "goalpost_instructions";
/// The same for its background, which comes before them.
pub const BACKGROUND: &str = "goalpost_background";
const MAX_RESULT_CHARS: usize = 20_000;

pub fn instructions_suffix(instructions: &str) -> String {
    format!("\n\n[The user's standing instructions for this conversation]\n{instructions}")
}

#[derive(Clone, Debug)]
pub struct Message {
    pub id: String,
    pub role: Role,
    pub text: String,
    /// Not for people's eyes: a reminder, a memory block, a summary or a goal's continuation.
    pub is_hidden: bool,
    pub calls: Vec<ToolCall>,
    /// DeerFlow marks a run's human messages with its id.
    pub run: String,
    pub usage: Usage,
}

#[derive(Clone, Debug)]
pub enum Role {
    Human,
    Ai,
    /// DeerFlow reports a failed model call as an answer, which holds the provider's raw words.
    Error(Failure),
    Tool {
        name: String,
        call_id: String,
        success: bool,
        question: Option<Question>,
    },
    Summary,
    Other,
}

impl Message {
    pub fn read(value: &Value) -> Self {
        let extras = &value["additional_kwargs"];
        let role = Role::read(value);
        let mut words =
            extras["original_user_content"].as_str().map_or_else(|| content(&value["content"]), str::to_owned);
        let instructions = extras[INSTRUCTIONS].as_str().map(instructions_suffix);
        for added in [instructions.as_deref(), extras[BACKGROUND].as_str()].into_iter().flatten() {
            let length = words.strip_suffix(added).map_or(words.len(), str::len);
            words.truncate(length);
        }
        let tokens = |kind| value["usage_metadata"][kind].as_u64().unwrap_or_default();
        Self {
            id: text(&value["id"]),
            // An answer that was given on a card is hidden only because the card shows it.
            is_hidden: extras["hide_from_ui"] == true && extras["human_input_response"].is_null(),
            role,
            text: words,
            calls: items(&value["tool_calls"])
                .iter()
                .map(|call| tool_call(&call["id"], &call["name"], &call["args"]))
                .collect(),
            run: text(&extras["run_id"]),
            usage: Usage {
                prompt_tokens: tokens("input_tokens"),
                completion_tokens: tokens("output_tokens"),
                cost: 0.0,
            },
        }
    }

    /// Something that a person said. It begins a turn.
    pub fn is_prompt(&self) -> bool {
        matches!(self.role, Role::Human) && !self.is_hidden
    }

    /// What the agent says in it, for people to read.
    pub fn said(&self) -> Option<String> {
        let is_shown = matches!(self.role, Role::Ai) && !self.is_hidden;
        is_shown.then(|| strip_reasoning(&self.text).trim().to_owned()).filter(|said| !said.is_empty())
    }

    pub fn question(&self) -> Option<&Question> {
        if let Role::Tool { question, .. } = &self.role { question.as_ref() } else { None }
    }

    /// The message as our history keeps it, if it belongs there.
    pub fn entry(&self) -> Option<Entry> {
        match &self.role {
            _ if self.is_hidden => None,
            Role::Human => Some(Entry::User(Prompt::text(&self.text))),
            Role::Ai => {
                let answer = Answer { calls: self.calls.clone(), ..Answer::text(self.said().unwrap_or_default()) };
                (answer != Answer::default()).then_some(Entry::Assistant(answer))
            }
            Role::Tool { name, call_id, success, .. } => Some(Entry::Tool(ToolResult {
                call_id: call_id.clone(),
                name: name.clone(),
                output: clip(&self.text, MAX_RESULT_CHARS),
                success: *success,
                took: Duration::ZERO,
            })),
            Role::Error(_) | Role::Summary | Role::Other => None,
        }
    }
}

impl Role {
    fn read(message: &Value) -> Self {
        let extras = &message["additional_kwargs"];
        match message["type"].as_str().or(message["role"].as_str()).unwrap_or_default() {
            _ if extras["lc_source"] == "summarization" => Self::Summary,
            _ if extras["deerflow_error_fallback"] == true => Self::Error(model_failure(extras)),
            "human" | "user" => Self::Human,
            "ai" | "assistant" | "AIMessageChunk" => Self::Ai,
            "tool" => Self::Tool {
                name: text(&message["name"]),
                call_id: text(&message["tool_call_id"]),
                success: message["status"] != "error" && extras["deerflow_tool_meta"]["status"] != "error",
                question: (message["name"] == "ask_clarification" && message["status"] != "error")
                    .then(|| Question::read(&message["artifact"]["human_input"], content(&message["content"]))),
            },
            _ => Self::Other,
        }
    }
}

fn model_failure(extras: &Value) -> Failure {
    let kind = text(&extras["error_type"]);
    match extras["error_reason"].as_str() {
        Some("auth" | "quota") => Failure::LlmAuth,
        _ if kind.contains("Timeout") => Failure::LlmTimeout,
        _ if kind.contains("Connect") => Failure::LlmUnreachable,
        _ => Failure::LlmError,
    }
}

pub(super) fn tool_call(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    ToolCall { id: text(id), name: text(name), arguments: arguments.clone(), provider_fields: Map::new() }
}

/// A string, or a list of strings and blocks, of which only the text blocks count.
fn content(value: &Value) -> String {
    let parts = if value.is_array() { items(value) } else { std::slice::from_ref(value) };
    parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str().filter(|_| part["type"] == "text"))).collect()
}
