//! A request for a completion, in one shape for both protocols.

use std::fmt;

use serde_json::Value;

use crate::support::call::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Chat,
    Synthesis,
    Judge,
    Compaction,
}

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// `user`, `assistant` or `tool`.
    pub role: String,
    pub text: String,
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

    pub(super) fn new(call: Call, system: String, turns: Vec<Turn>, tools: Vec<String>) -> Result<Self, String> {
        let model = call.text("model").ok_or("model is required")?.to_owned();
        if turns.is_empty() {
            return Err("messages must not be empty".to_owned());
        }
        check_pairing(&turns)?;
        let openings = [
            ("You write goals", Purpose::Synthesis),
            ("You check goals", Purpose::Judge),
            ("You summarise", Purpose::Compaction),
        ];
        let purpose = openings
            .into_iter()
            .find(|(opening, _)| system.starts_with(*opening))
            .map_or(Purpose::Chat, |found| found.1);
        Ok(Self { purpose, model, system, turns, tools, call })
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
    let images = list(content).iter().filter(|part| part["type"] == "image" || part["type"] == "image_url").count();
    Turn { role: role.to_owned(), text: text_of(content), images, call_ids }
}
