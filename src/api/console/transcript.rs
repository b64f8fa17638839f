//! A thread as its chat saw it: the history, with goalpost's own notices, errors, buttons and files in their places.
//!
//! All of it comes from the store, so a page that is loaded again shows what it showed before.

use super::{
    requests::{ChatPath, ChatThread, ThreadQuery},
    views::{Control, FileLink, clean},
};
use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::InQuery,
        listing::Page,
        session::{self, MessageQuery},
    },
    chat::*,
    delivery::{Piece, markdown_tree},
    manager::still_applies,
    store::Conversation,
};
use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

/// A tool's result is whole in the session API and in the audit record.
const RESULT_CHARS: usize = 20_000;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(read_transcript))
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum LineKind {
    User,
    Answer,
    /// goalpost's own prompt to go on with a goal.
    Continuation,
    ToolCall,
    ToolResult,
    ToolError,
    Notice,
    Error,
}

#[derive(Serialize, ToSchema)]
struct TranscriptLine {
    id: String,
    kind: LineKind,
    created_at: String,
    /// Plain text. A call's arguments are JSON as text, so that no number in them is rounded on its way.
    text: String,
    /// An answer's Markdown: a list of strings and of `{tag, children, href?, start?, align?}`.
    #[schema(value_type = Option<Value>)]
    markdown: Option<Vec<Piece>>,
    tool: Option<String>,
    /// Those that can still be pressed. Only a session has any.
    buttons: Vec<Control>,
    files: Vec<FileLink>,
}

impl TranscriptLine {
    fn new(id: String, kind: LineKind, at: Time, text: &str) -> Self {
        let text = clean(text);
        let markdown = matches!(kind, LineKind::Answer).then(|| markdown_tree(&text));
        Self { id, kind, created_at: at.rfc3339(), text, markdown, tool: None, buttons: Vec::new(), files: Vec::new() }
    }
}

/// Read the newest part of a thread, oldest first
///
/// `limit` counts messages of the history. Notices and errors last as long as `[storage] keep_events`.
#[utoipa::path(get, path = "/api/v1/console/conversations/{id}/transcript", tag = "Console", params(ChatPath, ThreadQuery, MessageQuery), responses(
    (status = 200, body = Page<TranscriptLine>),
))]
async fn read_transcript(
    State(api): State<Api>,
    ChatThread(conversation, thread): ChatThread,
    InQuery(query): InQuery<MessageQuery>,
) -> Result<Json<Page<TranscriptLine>>> {
    let (Page { data: entries, next_cursor, .. }, until) =
        session::newest_entries(&api, thread.as_ref(), query).await?;
    let since = entries.first().filter(|_| next_cursor.is_some()).map(|oldest| oldest.at);
    let events = api.store.events_beside(&conversation.id, thread.as_ref(), since, until).await?;
    // A long answer takes a while to parse.
    let lines = tokio::task::spawn_blocking(move || merge(&conversation, entries, &events)).await;
    let lines =
        lines.map_err(|error| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL", error.to_string()))?;
    Ok(Json(Page::new(lines, next_cursor)))
}

/// The history keeps its order whatever the clock did.
fn merge(conversation: &Conversation, entries: Vec<Recorded>, events: &[Event]) -> Vec<TranscriptLine> {
    let (mut lines, mut next) = (Vec::new(), 0);
    let said = |index: usize| notice(conversation, &events[index], events.get(index + 1));
    for recorded in entries {
        let earlier = events[next..].iter().take_while(|event| event.at < recorded.at).count();
        lines.extend((next..next + earlier).filter_map(said));
        next += earlier;
        lines.extend(from_history(&conversation.id, recorded));
    }
    lines.extend((next..events.len()).filter_map(said));
    lines
}

fn from_history(conversation: &ConversationId, Recorded { seq, at, entry }: Recorded) -> Vec<TranscriptLine> {
    let id = session::message_id(seq);
    match entry {
        Entry::User(prompt) => {
            let kind = if prompt.hidden { LineKind::Continuation } else { LineKind::User };
            let files = prompt.files.iter().map(|file| FileLink::of(conversation, file)).collect();
            vec![TranscriptLine { files, ..TranscriptLine::new(id, kind, at, &prompt.text) }]
        }
        Entry::Assistant(Answer { text, calls, .. }) => {
            let words = (!text.trim().is_empty()).then(|| TranscriptLine::new(id.clone(), LineKind::Answer, at, &text));
            let calls = calls.iter().enumerate().map(|(index, call)| from_call(format!("{id}_{index}"), at, call));
            words.into_iter().chain(calls).collect()
        }
        Entry::Tool(result) if result.name == ASK_TOOL && result.success => {
            vec![TranscriptLine::new(id, LineKind::User, at, &result.output)]
        }
        Entry::Tool(ToolResult { name, output, success, .. }) => {
            let kind = if success { LineKind::ToolResult } else { LineKind::ToolError };
            let line = TranscriptLine::new(id, kind, at, &clip(&clean(&output), RESULT_CHARS));
            vec![TranscriptLine { tool: Some(name), ..line }]
        }
    }
}

fn from_call(id: String, at: Time, call: &ToolCall) -> TranscriptLine {
    if let Some(question) = call.arguments["question"].as_str().filter(|_| call.name == ASK_TOOL) {
        return TranscriptLine::new(id, LineKind::Answer, at, question);
    }
    let line = TranscriptLine::new(id, LineKind::ToolCall, at, &format!("{:#}", call.arguments));
    TranscriptLine { tool: Some(call.name.clone()), ..line }
}

/// Cards are drawn from the conversation's state, and an answer's words are in the history.
fn notice(conversation: &Conversation, event: &Event, next: Option<&Event>) -> Option<TranscriptLine> {
    let EventKind::Message { text, is_answer, buttons, files, card: None } = &event.kind else { return None };
    let is_error = next.is_some_and(|next| matches!(next.kind, EventKind::Error { .. }));
    let kind = if is_error { LineKind::Error } else { LineKind::Notice };
    let text = if *is_answer { "" } else { text.as_str() };
    let open = buttons
        .iter()
        .filter(|button| conversation.address.is_session() && still_applies(conversation, &button.action));
    let line = TranscriptLine {
        buttons: open.map(Control::of).collect(),
        files: files.iter().map(|file| FileLink::of(&conversation.id, file)).collect(),
        ..TranscriptLine::new(format!("event_{}", event.number), kind, event.at, text)
    };
    (!line.text.is_empty() || !line.buttons.is_empty() || !line.files.is_empty()).then_some(line)
}
