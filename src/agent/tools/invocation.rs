//! A call's arguments, typed.

use super::{
    files::Part,
    names::{HISTORY_TOOL, SCHEDULE_TOOL, TASK_TOOL, WAIT_TOOL, is_mcp},
};
use crate::chat::{ASK_TOOL, REMEMBER_TOOL, SKILL_TOOL, ScheduleKind, ToolCall, WRITES_ARGUMENT};
use serde::{Deserialize, de::Error};
use serde_json::{Map, Value, json};

/// All but the last need the run itself.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Invocation {
    AskUser {
        question: String,
        #[serde(default)]
        options: Vec<String>,
    },
    Wait {
        until: String,
        reason: Option<String>,
    },
    Task {
        subagent_type: String,
        description: String,
    },
    Schedule(ScheduleCall),
    Remember {
        fact: String,
        #[serde(default)]
        replaces: String,
        #[serde(default)]
        forget: bool,
    },
    SearchHistory {
        query: String,
    },
    Skill {
        name: String,
        #[serde(default)]
        file: String,
        offset: Option<usize>,
    },
    #[serde(skip)]
    Tool(Tool),
}

#[derive(Deserialize)]
pub struct ScheduleCall {
    pub task: String,
    pub at: Option<String>,
    pub cron: Option<String>,
    #[serde(default)]
    pub kind: ScheduleKind,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Calculator {
        expression: String,
    },
    ReadFile {
        path: String,
        #[serde(flatten)]
        part: Part,
    },
    SearchFiles {
        #[serde(alias = "pattern")]
        query: String,
        #[serde(default)]
        path: String,
        #[serde(default)]
        regex: bool,
    },
    RunCode {
        code: String,
    },
    WriteFile {
        path: String,
        content: String,
    },
    EditFile {
        path: String,
        old_text: String,
        new_text: String,
    },
    ListFiles {
        path: Option<String>,
    },
    SendFile {
        path: String,
    },
    WebSearch {
        query: String,
    },
    FetchUrl {
        url: String,
        offset: Option<usize>,
        #[serde(skip)]
        stays_on_site: bool,
    },
    Shell {
        command: String,
    },
    #[serde(skip)]
    Mcp {
        name: String,
        arguments: Map<String, Value>,
    },
}

impl Invocation {
    pub fn parse(call: &ToolCall) -> serde_json::Result<Self> {
        let mut arguments = Option::<Map<String, Value>>::deserialize(&call.arguments)?.unwrap_or_default();
        if is_mcp(&call.name) {
            return Ok(Self::Tool(Tool::Mcp { name: call.name.clone(), arguments }));
        }
        // Many models write null for an argument that they mean to leave out.
        arguments.retain(|_, value| !value.is_null());
        if arguments.contains_key(WRITES_ARGUMENT) {
            return Err(serde_json::Error::custom(format!("it has no argument named {WRITES_ARGUMENT}")));
        }
        let tagged = json!({ &call.name: arguments });
        match &*call.name {
            ASK_TOOL | WAIT_TOOL | TASK_TOOL | SCHEDULE_TOOL | REMEMBER_TOOL | HISTORY_TOOL | SKILL_TOOL => {
                serde_json::from_value(tagged)
            }
            _ => serde_json::from_value(tagged).map(Self::Tool),
        }
    }

    pub fn keep_to_site(&mut self) {
        if let Self::Tool(Tool::FetchUrl { stays_on_site, .. }) = self {
            *stays_on_site = true;
        }
    }

    pub fn written_path(&self) -> Option<&str> {
        match self {
            Self::Tool(Tool::WriteFile { path, .. } | Tool::EditFile { path, .. }) => Some(path),
            _ => None,
        }
    }
}

impl Tool {
    /// Whether it acts outside the store while it runs, so that running it twice is not the same as once.
    pub fn reaches_out(&self) -> bool {
        matches!(self, Self::WebSearch { .. } | Self::FetchUrl { .. } | Self::Shell { .. } | Self::Mcp { .. })
    }
}
