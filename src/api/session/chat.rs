//! Sending to a session, and reading its events over SSE.

use super::{
    ActiveSession, AnySession, LONGEST_MESSAGE, SessionPath,
    approvals::ApprovalView,
    event::{ButtonView, EventView, FileView, FinishReason, Frame, UsageView},
    messages::message_id,
    tool_calls::{self, ToolCallView},
    uploads::{self, Upload},
};
use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::{Body, Caller, InPath, check_length, check_text},
        feed::Feed,
        outcome::Outcome,
    },
    chat::*,
    store::Conversation,
};
use axum::{
    Json,
    extract::State,
    http::HeaderMap,
    response::{IntoResponse, Response, Sse, sse},
};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use std::convert::Infallible;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(send_message)).routes(routes!(press_button)).routes(routes!(stream_events))
}

#[derive(Deserialize, ToSchema)]
pub struct ChatRequest {
    /// A message, or a slash command. It may be blank only beside files.
    #[schema(max_length = 100000)]
    pub content: String,
    /// Each as `POST …/files` gave it.
    #[serde(default)]
    pub files: Vec<Upload>,
    stream: Option<bool>,
}

impl ChatRequest {
    pub fn checked(self) -> Result<Self> {
        let check = if self.files.is_empty() { check_text } else { check_length };
        check("content", &self.content, LONGEST_MESSAGE).map(|()| self)
    }
}

#[derive(Deserialize, ToSchema)]
struct PressRequest {
    /// A button's `action`.
    action: String,
    stream: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct ChatReply {
    session_id: String,
    /// The answer's id among the messages. A command's reply is not among them, and has an id of its own.
    message_id: String,
    /// The answer, with whatever goalpost said around it, a paragraph each.
    content: String,
    tool_calls: Vec<ToolCallView>,
    pending_approvals: Vec<ApprovalView>,
    buttons: Vec<ButtonView>,
    files: Vec<FileView>,
    finish_reason: FinishReason,
    usage: UsageView,
}

/// Send a message or a command
///
/// An unknown id of three or more colon-separated segments makes the session.
#[utoipa::path(post, path = "/api/v1/sessions/{id}/chat", tag = "Chat", params(SessionPath, Caller), request_body = ChatRequest, responses(
    (status = 200, content((ChatReply = "application/json"), (Frame = "text/event-stream"))),
    (status = 409, description = "RESULT_GONE, GATEWAY_BUSY"),
    (status = 410, description = "SESSION_NOT_ACTIVE"),
    (status = 429, description = "BUDGET_EXCEEDED"),
    (status = "5XX", description = "The turn failed: LLM_TIMEOUT, LLM_ERROR, MAX_ITERATIONS_EXCEEDED and others"),
))]
async fn send_message(
    State(api): State<Api>,
    InPath(SessionPath { id }): InPath<SessionPath>,
    caller: Caller,
    Body(request): Body<ChatRequest>,
) -> Result<Response> {
    let ChatRequest { content, files, stream } = request.checked()?;
    let conversation = super::open_for_writing(&api, &id).await?;
    let attachments = uploads::attachments(&api, &conversation.id, files).await?;
    let content = Content::Message(Message { attachments, ..Message::text(content) });
    respond(&api, &conversation.address, &caller, content, stream).await
}

/// Press a button
#[utoipa::path(post, path = "/api/v1/sessions/{id}/press", tag = "Chat", params(SessionPath, Caller), request_body = PressRequest, responses(
    (status = 200, content((ChatReply = "application/json"), (Frame = "text/event-stream"))),
    (status = 409, description = "RESULT_GONE, GATEWAY_BUSY"),
    (status = 410, description = "SESSION_NOT_ACTIVE"),
    (status = 429, description = "BUDGET_EXCEEDED"),
    (status = "5XX", description = "The turn failed"),
))]
async fn press_button(
    State(api): State<Api>,
    ActiveSession(conversation): ActiveSession,
    caller: Caller,
    Body(PressRequest { action, stream }): Body<PressRequest>,
) -> Result<Response> {
    respond(&api, &conversation.address, &caller, Content::Press(self::action(&action)?), stream).await
}

/// Follow the session's events
#[utoipa::path(get, path = "/api/v1/sessions/{id}/chat/stream", tag = "Chat", params(
    SessionPath,
    ("Last-Event-ID" = Option<u32>, Header, nullable = false, description = "Replays the stored events after this one"),
), responses((status = 200, body = Frame, content_type = "text/event-stream")))]
async fn stream_events(
    State(api): State<Api>,
    AnySession(conversation): AnySession,
    headers: HeaderMap,
) -> Result<Response> {
    let after = headers.get("last-event-id").map(|id| {
        let number = id.to_str().ok().and_then(|id| id.parse::<u32>().ok());
        number.map(i64::from).ok_or_else(|| ApiError::invalid("Last-Event-ID must be an event's `id`, or 0 for all."))
    });
    let feed = Feed::open(&api, &conversation.id, after.transpose()?).await?;
    Ok(event_stream(conversation.address.chat, feed))
}

pub fn message(content: String) -> Result<Content> {
    check_text("content", &content, LONGEST_MESSAGE)?;
    Ok(Content::Message(Message::text(content)))
}

pub fn action(action: &str) -> Result<Action> {
    let unknown = || ApiError::not_found("BUTTON_NOT_FOUND", "No button has this `action`. Send it as it was given.");
    // Its id may be looked up, and PostgreSQL fails on a NUL in text.
    Action::decode(action).filter(|_| !action.contains(r"\u0000")).ok_or_else(unknown)
}

async fn respond(
    api: &Api,
    address: &Address,
    caller: &Caller,
    content: Content,
    stream: Option<bool>,
) -> Result<Response> {
    let feed = Feed::submit(api, address, caller, content).await?;
    if stream == Some(true) {
        return Ok(event_stream(address.chat.clone(), feed));
    }
    let outcome = Outcome::of(feed).await?;
    let conversation = super::load(api, &address.chat).await?;
    Ok(Json(ChatReply::of(api, &conversation, outcome).await?).into_response())
}

fn event_stream(session: ChatId, feed: Feed) -> Response {
    let frames = feed.into_stream().map(move |item| {
        let Frame { event, id, data } = EventView::of(&session, item).frame();
        let frame = sse::Event::default().event(event);
        let frame = if let Some(id) = id { frame.id(id) } else { frame };
        Ok::<_, Infallible>(frame.data(data))
    });
    // The header keeps nginx from holding the frames back.
    ([("x-accel-buffering", "no")], Sse::new(frames)).into_response()
}

impl ChatReply {
    async fn of(api: &Api, conversation: &Conversation, outcome: Outcome) -> Result<Self> {
        let session = &conversation.address.chat;
        let (mut all_buttons, mut all_files, mut has_answer) = (Vec::new(), Vec::new(), false);
        for event in &outcome.events {
            if let EventKind::Message { is_answer, buttons, files, .. } = &event.kind {
                all_buttons.extend(buttons.iter().map(ButtonView::of));
                all_files.extend(files.iter().map(|file| FileView::of(session, file)));
                has_answer |= is_answer;
            }
        }
        let (done_at, done_number) = outcome.events.last().map(|done| (done.at, done.number)).unwrap_or_default();
        let answer = if has_answer { answer_at(api, conversation, done_at).await? } else { None };
        let began = outcome.events.first().map_or(done_at, |event| event.at);
        let approvals = api.store.approvals(&conversation.id, began).await?;
        let pending = api.store.pending_approvals_in(&conversation.id).await?;
        Ok(Self {
            session_id: session.to_string(),
            message_id: answer.map_or_else(|| format!("event_{done_number}"), message_id),
            content: outcome.text(),
            tool_calls: tool_calls::in_events(&outcome.events, &approvals),
            pending_approvals: pending.iter().map(ApprovalView::of).collect(),
            buttons: all_buttons,
            files: all_files,
            finish_reason: outcome.finish.into(),
            usage: outcome.usage.into(),
        })
    }
}

/// The newest answer that the history had at `time`.
async fn answer_at(api: &Api, conversation: &Conversation, time: Time) -> Result<Option<i64>> {
    let Some(thread) = &conversation.thread else { return Ok(None) };
    let newest = api.store.newest_entry_at(&thread.id, time).await?;
    // The next turn may have stored its message within the same millisecond.
    let entries = api.store.last_entries(&thread.id, newest, 2).await?;
    Ok(entries.iter().rfind(|recorded| matches!(recorded.entry, Entry::Assistant(_))).map(|recorded| recorded.seq))
}
