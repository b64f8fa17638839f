//! The current thread's messages, and the files that were sent in a session.

use super::{AnySession, SessionPath};
use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::{InPath, InQuery},
        listing::{Page, page_size, unknown_cursor},
    },
    chat::{BlobId, ConversationId, Entry, Recorded, Time, ToolCall},
    config::scrub,
    store::{StoredFile, Thread},
};
use axum::{
    Json,
    body::Body,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_messages)).routes(routes!(download_file))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MessageQuery {
    #[param(minimum = 1, maximum = 200, default = 50)]
    limit: Option<u16>,
    /// Only messages older than this one. `next_cursor` is such an id.
    before_id: Option<String>,
}

impl MessageQuery {
    /// The page's size, and the entry that it ends before.
    pub fn bounds(self) -> Result<(u16, Option<i64>)> {
        let size = page_size(self.limit)?;
        let before = self.before_id.map(|id| seq_of(&id).ok_or_else(|| unknown_cursor("before_id"))).transpose()?;
        Ok((size, before))
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Role {
    User,
    Assistant,
    Tool,
    /// goalpost's own prompt to go on with a goal.
    System,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Message)]
pub struct MessageView {
    pub id: String,
    role: Role,
    content: String,
    tool_calls: Vec<RequestedCall>,
    /// The call that a `tool` message answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<String>,
    created_at: String,
}

#[derive(Serialize, ToSchema)]
struct RequestedCall {
    id: String,
    name: String,
    arguments: Value,
}

impl From<Recorded> for MessageView {
    fn from(Recorded { seq, at, entry }: Recorded) -> Self {
        let (role, content, calls, tool_call_id) = match entry {
            Entry::User(prompt) => {
                (if prompt.hidden { Role::System } else { Role::User }, prompt.text, Vec::new(), None)
            }
            Entry::Assistant(answer) => (Role::Assistant, answer.text, answer.calls, None),
            Entry::Tool(result) => (Role::Tool, result.output, Vec::new(), Some(result.call_id)),
        };
        let calls = calls.into_iter().map(|ToolCall { id, name, arguments, .. }| RequestedCall { id, name, arguments });
        let (id, content) = (message_id(seq), scrub(&content).into_owned());
        Self { id, role, content, tool_calls: calls.collect(), tool_call_id, created_at: at.rfc3339() }
    }
}

pub fn message_id(seq: i64) -> String {
    format!("msg_{seq}")
}

/// The entry that a message's id names.
pub fn seq_of(id: &str) -> Option<i64> {
    id.strip_prefix("msg_")?.parse::<i64>().ok().filter(|seq| *seq > 0)
}

/// Read the newest messages, oldest first
#[utoipa::path(get, path = "/api/v1/sessions/{id}/messages", tag = "History", params(SessionPath, MessageQuery), responses(
    (status = 200, body = Page<MessageView>),
))]
async fn list_messages(
    State(api): State<Api>,
    AnySession(conversation): AnySession,
    InQuery(query): InQuery<MessageQuery>,
) -> Result<Json<Page<MessageView>>> {
    let (page, _) = newest_entries(&api, conversation.thread.as_ref(), query).await?;
    Ok(Json(Page::new(page.data.into_iter().map(MessageView::from).collect(), page.next_cursor)))
}

/// A page of a thread's history, and the time of the message that it ends before.
pub async fn newest_entries(
    api: &Api,
    thread: Option<&Thread>,
    query: MessageQuery,
) -> Result<(Page<Recorded>, Option<Time>)> {
    let (size, before) = query.bounds()?;
    // Two more are read: the cursor's own message, and one that shows whether there is another page.
    let mut entries = match thread {
        Some(thread) => {
            api.store.last_entries(&thread.id, before.unwrap_or(thread.view.head), i64::from(size) + 2).await?
        }
        None => Vec::new(),
    };
    let end = if before.is_some() { entries.pop() } else { None };
    if end.as_ref().map(|cursor| cursor.seq) != before {
        return Err(unknown_cursor("before_id"));
    }
    let page = entries.split_off(entries.len().saturating_sub(size.into()));
    let next_cursor = page.first().filter(|_| !entries.is_empty()).map(|oldest| message_id(oldest.seq));
    Ok((Page::new(page, next_cursor), end.map(|cursor| cursor.at)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct FilePath {
    /// The last part of a file's `url`.
    pub file_id: String,
}

/// Download a file that the agent sent
#[utoipa::path(get, path = "/api/v1/sessions/{id}/files/{file_id}", tag = "History", params(SessionPath, FilePath), responses(
    (status = 200, description = "The file's content", content_type = "application/octet-stream"),
))]
async fn download_file(
    State(api): State<Api>,
    AnySession(conversation): AnySession,
    InPath(FilePath { file_id }): InPath<FilePath>,
) -> Result<Response> {
    stored_file(&api, &conversation.id, &file_id).await
}

pub async fn find_file(api: &Api, conversation: &ConversationId, id: &str) -> Result<StoredFile> {
    api.store.open_file(conversation, &digest(id)?).await?.ok_or_else(no_such_file)
}

fn digest(id: &str) -> Result<BlobId> {
    id.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| BlobId::new(id)).ok_or_else(no_such_file)
}

fn no_such_file() -> ApiError {
    ApiError::not_found("FILE_NOT_FOUND", "This conversation has no such file.")
}

/// Always as bare bytes: a page that the agent wrote must not run on the console's origin.
pub async fn stored_file(api: &Api, conversation: &ConversationId, id: &str) -> Result<Response> {
    let file = api.store.open_sent_file(conversation, &digest(id)?).await?.ok_or_else(no_such_file)?;
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_DISPOSITION, "attachment".to_owned()),
        (header::CONTENT_LENGTH, file.size.to_string()),
    ];
    Ok((headers, Body::from_stream(file.stream())).into_response())
}
