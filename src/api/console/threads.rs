//! A conversation's threads, and a thread's files.

use super::{
    requests::{AnyChat, ChatPath, ChatThread, ThreadQuery},
    views::{FileLink, clean},
};
use crate::{
    api::{
        Api, Routes,
        error::Result,
        extract::{InPath, InQuery},
        listing::{Page, PageQuery, cursor_at, time_and_id},
        session::{self, FilePath},
    },
    store::{Manifest, StoreError, Thread},
};
use axum::{Json, extract::State, response::Response};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_threads)).routes(routes!(list_files)).routes(routes!(download_any_file))
}

#[derive(Serialize, ToSchema)]
struct ThreadSummary {
    id: String,
    title: String,
    gateway: String,
    messages: i64,
    created_at: String,
}

impl ThreadSummary {
    fn of(thread: &Thread) -> Self {
        Self {
            id: thread.id.to_string(),
            title: clean(&thread.title),
            gateway: thread.on_gateway.gateway.to_string(),
            messages: thread.view.length(),
            created_at: thread.created_at.rfc3339(),
        }
    }
}

/// List the threads that a conversation has left, newest first
#[utoipa::path(get, path = "/api/v1/console/conversations/{id}/threads", tag = "Console", params(ChatPath, PageQuery), responses(
    (status = 200, body = Page<ThreadSummary>),
))]
async fn list_threads(
    State(api): State<Api>,
    AnyChat(conversation): AnyChat,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<Page<ThreadSummary>>> {
    let (size, after) = (page.size()?, page.cursor(time_and_id)?);
    let mut threads = api.store.threads_after(&conversation.id, after, i64::from(size) + 1).await?;
    let has_more = threads.len() > usize::from(size);
    threads.truncate(size.into());
    let next_cursor = threads.last().filter(|_| has_more).map(|last| cursor_at(last.created_at, &last.id));
    Ok(Json(Page::new(threads.iter().map(ThreadSummary::of).collect(), next_cursor)))
}

/// List the files of a thread's workspace, by path
///
/// A project's files are in its folder, and a remote gateway's are there. What either has sent is in the transcript.
#[utoipa::path(get, path = "/api/v1/console/conversations/{id}/files", tag = "Console", params(ChatPath, ThreadQuery, PageQuery), responses(
    (status = 200, body = Page<FileLink>),
))]
async fn list_files(
    State(api): State<Api>,
    ChatThread(conversation, thread): ChatThread,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<Page<FileLink>>> {
    let (size, after) = (usize::from(page.size()?), page.cursor(|path| Some(path.to_owned()))?.unwrap_or_default());
    let workspace = thread.and_then(|thread| thread.view.manifest);
    let manifest = match api.store.manifest(&conversation.id, workspace.as_ref()).await {
        Err(StoreError::Missing(_)) => Manifest::new(),
        found => found?,
    };
    let mut files: Vec<_> = manifest.into_iter().filter(|(path, _)| *path > after).take(size + 1).collect();
    let has_more = files.len() > size;
    files.truncate(size);
    let links = files.iter().map(|(path, entry)| FileLink::new(&conversation.id, path, &entry.blob, entry.size));
    Ok(Json(Page::new(links.collect(), files.last().filter(|_| has_more).map(|(path, _)| path.clone()))))
}

/// Download a file of any conversation
#[utoipa::path(get, path = "/api/v1/console/conversations/{id}/files/{file_id}", tag = "Console", params(ChatPath, FilePath), responses(
    (status = 200, description = "The file's content", content_type = "application/octet-stream"),
))]
async fn download_any_file(
    State(api): State<Api>,
    AnyChat(conversation): AnyChat,
    InPath(FilePath { file_id }): InPath<FilePath>,
) -> Result<Response> {
    session::stored_file(&api, &conversation.id, &file_id).await
}
