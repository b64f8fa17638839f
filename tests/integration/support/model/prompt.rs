//! A request for a completion, in one shape for all protocols.

use std::{fmt, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use crate::support::call::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Chat,
    Synthesis,
    /// For a goal that was typed.
    Criteria,
    /// Whether a message changes a goal.
    Amendment,
    Judge,
    Compaction,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Protocol {
    Chat,
    Responses,
    Messages,
}

impl Protocol {
    pub(super) fn of(call: &Call) -> Option<Self> {
        let routes = [
            ("POST /v1/chat/completions", Self::Chat),
            ("POST /v1/responses", Self::Responses),
            ("POST /v1/messages", Self::Messages),
        ];
        routes.into_iter().find_map(|(route, protocol)| call.is(route).then_some(protocol))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// `user`, `assistant` or `tool`.
    pub role: String,
    /// Without `local_time`.
    pub text: String,
    /// What goalpost adds to a person's message.
    pub local_time: Option<String>,
    pub images: usize,
    /// The ids of an assistant's tool calls, or of the one call that a tool's turn answers.
    pub call_ids: Vec<String>,
}

#[derive(Clone)]
pub struct Prompt {
    pub purpose: Purpose,
    pub model: String,
    pub system: String,
    pub turns: Vec<Turn>,
    /// How many of the oldest turns the model never saw, for want of room.
    pub dropped_turns: usize,
    /// The names of the tools on offer.
    pub tools: Vec<String>,
    /// The request as it came.
    pub call: Call,
}

impl Prompt {
    pub fn last_user_text(&self) -> &str {
        self.texts("user").pop().unwrap_or_default()
    }

    pub fn tool_results(&self) -> Vec<&str> {
        self.texts("tool")
    }

    /// The texts of one role's turns.
    pub fn texts(&self, role: &str) -> Vec<&str> {
        self.turns.iter().filter(|turn| turn.role == role).map(|turn| turn.text.as_str()).collect()
    }

    /// Whether `text` is anywhere in the request.
    pub fn mentions(&self, text: &str) -> bool {
        self.call.mentions(text)
    }

    /// The schema of a tool's arguments; null if it is not on offer.
    pub fn schema_of(&self, tool: &str) -> &Value {
        &self.function(tool)[if self.protocol() == Protocol::Messages { "input_schema" } else { "parameters" }]
    }

    /// The object whose `schema` the answer has to follow.
    pub fn answer_format(&self) -> Option<&Value> {
        let body = &self.call.body;
        let (kind, format) = match self.protocol() {
            Protocol::Chat => (&body["response_format"]["type"], &body["response_format"]["json_schema"]),
            Protocol::Responses => (&body["text"]["format"]["type"], &body["text"]["format"]),
            Protocol::Messages => (&body["output_config"]["format"]["type"], &body["output_config"]["format"]),
        };
        (kind == "json_schema").then_some(format)
    }

    pub fn output_limit(&self) -> Option<i64> {
        ["max_tokens", "max_completion_tokens", "max_output_tokens"].into_iter().find_map(|name| self.call.int(name))
    }

    pub(super) fn protocol(&self) -> Protocol {
        Protocol::of(&self.call).expect("a prompt comes by one of the protocols")
    }

    pub(super) fn function(&self, name: &str) -> &Value {
        static ABSENT: Value = Value::Null;
        let mut functions = list(&self.call.body["tools"]).iter().map(|tool| tool.get("function").unwrap_or(tool));
        functions.find(|function| function["name"] == name).unwrap_or(&ABSENT)
    }

    /// At four bytes a token.
    pub(super) fn tokens(&self) -> usize {
        let said: usize = self.turns.iter().map(|turn| turn.text.len()).sum();
        let tools = self.call.body["tools"].to_string();
        (self.system.len() + tools.len() + said) / 4
    }

    pub(super) fn new(call: Call, system: String, turns: Vec<Turn>, tools: Vec<String>) -> Result<Self, String> {
        let model = call.text("model").ok_or("model is required")?.to_owned();
        if turns.is_empty() {
            return Err("messages must not be empty".to_owned());
        }
        check_pairing(&turns)?;
        let openings = [
            ("You write goals in a form", Purpose::Criteria),
            ("You write goals, and keep", Purpose::Amendment),
            ("You write goals", Purpose::Synthesis),
            ("You check goals", Purpose::Judge),
            ("You summarise", Purpose::Compaction),
        ];
        let purpose = openings
            .into_iter()
            .find(|(opening, _)| system.starts_with(*opening))
            .map_or(Purpose::Chat, |found| found.1);
        Ok(Self { purpose, model, system, turns, dropped_turns: 0, tools, call })
    }
}

impl fmt::Debug for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.purpose, self.turns)
    }
}

/// Each tool call must have exactly one result, before anyone else speaks.
fn check_pairing(turns: &[Turn]) -> Result<(), String> {
    let mut open: Vec<&String> = Vec::new();
    for turn in turns {
        if turn.role == "tool" {
            let answered = open.iter().position(|id| turn.call_ids.contains(id));
            open.remove(answered.ok_or_else(|| format!("the result {:?} answers no tool call", turn.call_ids))?);
        } else if open.is_empty() {
            open.extend(&turn.call_ids);
        } else {
            break;
        }
    }
    if open.is_empty() { Ok(()) } else { Err(format!("the tool calls {open:?} have no result")) }
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

pub(super) fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The text of content that is either a string or a list of parts.
pub(super) fn text_of(content: &Value) -> String {
    let parts: Vec<&str> = list(content).iter().filter_map(|part| part["text"].as_str()).collect();
    content.as_str().map_or_else(|| parts.join("\n"), str::to_owned)
}

pub(super) fn turn(role: &str, content: &Value, call_ids: Vec<String>) -> Turn {
    let images = list(content).iter().filter(|part| string(&part["type"]).contains("image")).count();
    static TIME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\n\n\[(\w{3} [\d-]{10} \d\d:\d\d \S+)\]").unwrap());
    let text = text_of(content);
    let local_time = TIME.captures(&text).map(|found| found[1].to_owned());
    Turn { role: role.to_owned(), text: TIME.replace_all(&text, "").into_owned(), local_time, images, call_ids }
}
