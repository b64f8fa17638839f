//! A thread's messages.

use super::{File, Sender, Time};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    User(Prompt),
    Assistant(Answer),
    Tool(ToolResult),
}

impl Entry {
    /// Its words, if it is part of the dialogue and has any.
    pub fn said(&self) -> Option<&str> {
        let text = match self {
            Self::User(prompt) if !prompt.hidden => &prompt.text,
            Self::Assistant(answer) => &answer.text,
            Self::Tool(result) if result.name == ASK_TOOL && result.success => &result.output,
            Self::User(_) | Self::Tool(_) => return None,
        };
        Some(text.as_str()).filter(|text| !text.trim().is_empty())
    }
}

/// What a run is asked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    /// In a group it begins with the speaker's name.
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<File>,
    /// Written by goalpost, not by a person: a goal's continuation.
    #[serde(default)]
    pub hidden: bool,
    /// In a group, whose words it carries. A `/retry` of it has no more rights than they have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<Sender>,
    /// Its sender's, when it was taken up. Stored, so that every later request shows the model the same words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local_time: Option<String>,
    /// What the agent reads after `text`. It is not the sender's words, so it amends no goal and is no evidence.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub background: String,
    /// Some of it is not its sender's own words: a forward or a quote.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_outside_text: bool,
    /// The skill that it calls on, whose body is in `background`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
}

impl Prompt {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn add_background(&mut self, paragraph: &str) {
        self.background.extend(["\n\n", paragraph]);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// Fields that the provider wants sent back, such as its reasoning. Never shown.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub provider_fields: Map<String, Value>,
}

impl Answer {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: Value,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub provider_fields: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call_id: String,
    pub name: String,
    pub output: String,
    pub success: bool,
    pub took: Duration,
}

/// The tool through which an agent asks the user. Its `question` argument and its result are part of the dialogue.
pub const ASK_TOOL: &str = "ask_user";

/// An entry with its place in the thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    /// Counts from 1 within the thread. After a restore, the live history has gaps.
    pub seq: i64,
    pub at: Time,
    pub entry: Entry,
}

/// The files that people sent.
pub fn uploads(history: &[Recorded]) -> impl Iterator<Item = &File> {
    history.iter().flat_map(|recorded| match &recorded.entry {
        Entry::User(prompt) => prompt.files.as_slice(),
        _ => &[],
    })
}

/// A thread as a goal is written from it or judged against it.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    pub summary: Option<String>,
    pub entries: Vec<Entry>,
    /// Changes whenever the thread does.
    pub revision: String,
    pub awaits: Option<Awaits>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaits {
    Run,
    Answer,
    Approval,
}
