//! Events as clients read them, over SSE and WebSocket alike.

use super::approvals::Status;
use crate::{
    api::{error::Result, feed::Item},
    chat::*,
};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[schema(as = Event)]
pub struct EventView {
    #[serde(flatten)]
    body: EventBody,
    session_id: String,
    timestamp: String,
    /// Shared by all the events that one message, decision or press sets off.
    request_id: Option<String>,
    /// Only stored events have one. `Last-Event-ID` takes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<i64>,
}

/// An event as SSE carries it. A WebSocket carries `data` alone.
#[derive(ToSchema)]
pub struct Frame {
    /// The event's `type`.
    pub event: String,
    pub id: Option<String>,
    /// An `Event`.
    #[schema(content_media_type = "application/json")]
    pub data: String,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum EventBody {
    Started,
    Heartbeat,
    TextDelta {
        content: String,
    },
    /// The deltas so far are not the answer: a new text begins.
    TextRestart,
    Status {
        tool: String,
    },
    /// How the work on a goal stands, in words.
    GoalProgress {
        content: String,
    },
    Message {
        content: String,
        /// The agent's answer, in Markdown. Anything else is goalpost's own plain text.
        answer: bool,
        buttons: Vec<ButtonView>,
        files: Vec<FileView>,
        /// A later message with the same card takes this one's place.
        card: Option<String>,
    },
    ToolCall {
        tool_call: CallView,
    },
    ToolResult {
        tool_result: ResultView,
    },
    ApprovalRequired {
        approval_id: String,
        tool_call: CallView,
    },
    ApprovalResponse {
        approval_id: String,
        status: Status,
    },
    Done {
        finish_reason: FinishReason,
        usage: UsageView,
    },
    Error {
        error: String,
        error_code: String,
    },
}

#[derive(Serialize, ToSchema)]
#[schema(as = Button)]
pub struct ButtonView {
    label: String,
    /// Opaque. `POST …/press` takes it.
    action: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = File)]
pub struct FileView {
    name: String,
    size: u64,
    /// A path on this server, which needs the token too.
    url: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Call)]
struct CallView {
    id: String,
    name: String,
    arguments: Value,
    requires_approval: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CallResult)]
struct ResultView {
    tool_call_id: String,
    name: String,
    result: String,
    success: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FinishReason {
    Stop,
    ApprovalRequired,
    Question,
    Held,
    Cancelled,
    Refused,
    Unknown,
    Error,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Usage)]
pub struct UsageView {
    prompt_tokens: u64,
    completion_tokens: u64,
    total_tokens: u64,
}

impl EventView {
    pub fn of(session: &str, item: Result<Item>) -> Self {
        let passing = |request: Option<RequestId>, body| (body, Time::now(), request, None);
        let (body, at, request, id) = match item {
            Ok(Item::Stored(Event { number, request, at, kind })) => {
                (EventBody::of(session, kind), at, Some(request), Some(number))
            }
            Ok(Item::Progress(request, Progress::Text(content))) => {
                passing(Some(request), EventBody::TextDelta { content })
            }
            Ok(Item::Progress(request, Progress::Goal(content) | Progress::Plan(content))) => {
                passing(Some(request), EventBody::GoalProgress { content })
            }
            Ok(Item::Progress(request, Progress::Restart)) => passing(Some(request), EventBody::TextRestart),
            Ok(Item::Progress(request, Progress::Tool(tool))) => passing(Some(request), EventBody::Status { tool }),
            Ok(Item::Heartbeat) => passing(None, EventBody::Heartbeat),
            Err(error) => passing(None, EventBody::Error { error: error.message, error_code: error.code }),
        };
        let request_id = request.map(|request| request.to_string());
        Self { body, session_id: session.to_owned(), timestamp: at.rfc3339(), request_id, id }
    }

    pub fn frame(&self) -> Frame {
        let json = serde_json::to_value(self).unwrap_or_default();
        let event = json["type"].as_str().unwrap_or_default().to_owned();
        Frame { event, id: self.id.map(|id| id.to_string()), data: json.to_string() }
    }
}

impl EventBody {
    fn of(session: &str, kind: EventKind) -> Self {
        match kind {
            EventKind::Started => Self::Started,
            EventKind::Message { text, is_answer, buttons, files, card } => Self::Message {
                content: text,
                answer: is_answer,
                buttons: buttons.iter().map(ButtonView::of).collect(),
                files: files.iter().map(|file| FileView::of(session, file)).collect(),
                card: card.map(|card| card.to_string()),
            },
            EventKind::ToolCall { call, requires_approval } => {
                Self::ToolCall { tool_call: CallView::of(call, requires_approval) }
            }
            EventKind::ToolResult(ToolResult { call_id, name, output, success, .. }) => {
                Self::ToolResult { tool_result: ResultView { tool_call_id: call_id, name, result: output, success } }
            }
            EventKind::ApprovalRequired { approval, call } => {
                Self::ApprovalRequired { approval_id: approval.to_string(), tool_call: CallView::of(call, true) }
            }
            EventKind::ApprovalResponse { approval, status } => {
                Self::ApprovalResponse { approval_id: approval.to_string(), status: status.into() }
            }
            EventKind::Error { failure, text } => Self::Error { error: text, error_code: failure.code() },
            EventKind::Done { finish, usage, .. } => Self::Done { finish_reason: finish.into(), usage: usage.into() },
        }
    }
}

impl ButtonView {
    pub fn of(button: &Button) -> Self {
        Self { label: button.label.clone(), action: button.action.encode() }
    }
}

impl FileView {
    pub fn of(session: &str, file: &File) -> Self {
        Self {
            name: file.name.clone(),
            size: file.size,
            url: format!("/api/v1/sessions/{session}/files/{}", file.blob),
        }
    }
}

impl CallView {
    fn of(ToolCall { id, name, arguments, .. }: ToolCall, requires_approval: bool) -> Self {
        Self { id, name, arguments, requires_approval }
    }
}

impl From<Finish> for FinishReason {
    fn from(finish: Finish) -> Self {
        match finish {
            Finish::Stop => Self::Stop,
            Finish::ApprovalRequired => Self::ApprovalRequired,
            Finish::Question => Self::Question,
            Finish::Held => Self::Held,
            Finish::Cancelled => Self::Cancelled,
            Finish::Refused | Finish::GoalRefused(_) => Self::Refused,
            Finish::Unknown => Self::Unknown,
            Finish::Error => Self::Error,
        }
    }
}

impl From<Usage> for UsageView {
    fn from(usage: Usage) -> Self {
        Self {
            prompt_tokens: usage.prompt_tokens,
            completion_tokens: usage.completion_tokens,
            total_tokens: usage.total(),
        }
    }
}
