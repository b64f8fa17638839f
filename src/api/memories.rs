//! What the built-in agent remembers, in every chat.

use super::{
    Api, Routes,
    error::{ApiError, Result},
    extract::{InPath, InQuery},
    listing::{Page, PageQuery, cursor_at, time_and_short_id},
};
use crate::{
    chat::is_short_id,
    store::{MemoryFilter, Remembered},
};
use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_memories)).routes(routes!(delete_memory))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MemoryQuery {
    /// Only this chat's, such as `telegram:424242`, or `api:` and a session's id.
    chat: Option<String>,
    /// Only those that this person's runs noted, such as `telegram:424242`.
    author: Option<String>,
    /// Only facts that hold this text. ASCII letters match in either case.
    q: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct MemoryPath {
    id: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Memory)]
struct MemoryView {
    id: String,
    fact: String,
    /// Whose memory it is. A chat's topics share one.
    chat: String,
    /// Where it was said.
    conversation: String,
    author: String,
    author_name: String,
    created_at: String,
}

impl MemoryView {
    fn of(Remembered { id, chat, conversation, author, author_name, fact, created_at }: Remembered) -> Self {
        Self {
            id,
            fact,
            chat: chat.to_string(),
            conversation: conversation.to_string(),
            author: author.to_string(),
            author_name,
            created_at: created_at.rfc3339(),
        }
    }
}

/// List remembered facts, newest first
#[utoipa::path(get, path = "/api/v1/memories", tag = "Memory", params(MemoryQuery, PageQuery), responses(
    (status = 200, body = Page<MemoryView>),
    (status = 404, description = "CURSOR_NOT_FOUND"),
))]
async fn list_memories(
    State(api): State<Api>,
    InQuery(query): InQuery<MemoryQuery>,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<Page<MemoryView>>> {
    let [chat, author, text] = [&query.chat, &query.author, &query.q].map(|it| it.as_deref().unwrap_or_default());
    // PostgreSQL fails on a NUL in text.
    if [chat, author, text].iter().any(|filter| filter.contains(char::is_control)) {
        return Err(ApiError::invalid("`chat`, `author` and `q` cannot hold control characters."));
    }
    let (size, before, filter) = (page.size()?, page.cursor(time_and_short_id)?, MemoryFilter { chat, author, text });
    let mut found = api.store.memories_before(&filter, before, i64::from(size) + 1).await?;
    let has_more = found.len() > usize::from(size);
    found.truncate(usize::from(size));
    let next = found.last().filter(|_| has_more).map(|last| cursor_at(last.created_at, &last.id));
    Ok(Json(Page::new(found.into_iter().map(MemoryView::of).collect(), next)))
}

/// Delete a remembered fact
#[utoipa::path(delete, path = "/api/v1/memories/{id}", tag = "Memory", params(MemoryPath), responses(
    (status = 204, description = "Deleted"),
    (status = 404, description = "MEMORY_NOT_FOUND"),
))]
async fn delete_memory(State(api): State<Api>, InPath(path): InPath<MemoryPath>) -> Result<StatusCode> {
    if is_short_id(&path.id) && api.store.delete_memory(&path.id).await? {
        return Ok(StatusCode::NO_CONTENT);
    }
    Err(ApiError::not_found("MEMORY_NOT_FOUND", "There is no such fact. GET /api/v1/memories lists them."))
}
