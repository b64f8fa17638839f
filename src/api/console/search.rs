//! Searching what was said, in every conversation.

use super::{
    requests::filter,
    views::{ChatRef, clean},
};
use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::InQuery,
        listing::PageQuery,
        session::message_id,
    },
    chat::clip,
    store::FoundMessage,
    text::query_terms,
};
use axum::{Json, extract::State};
use regex::RegexBuilder;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

/// How long a search waits for the index. The indexing goes on without it.
const PATIENCE: Duration = Duration::from_secs(1);
const CHARS_BEFORE: usize = 30;
const EXCERPT_CHARS: usize = 140;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(search_messages))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SearchQuery {
    /// Words, in any language. A message must have them all.
    q: String,
    channel: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct MessageMatches {
    data: Vec<MessageMatch>,
    has_more: bool,
    next_cursor: Option<String>,
    /// False while messages are still being indexed.
    complete: bool,
}

#[derive(Serialize, ToSchema)]
struct MessageMatch {
    /// Its id in its thread's transcript, unless it has been undone.
    id: String,
    conversation: ChatRef,
    thread: String,
    created_at: String,
    excerpt: String,
}

/// Search the messages of every conversation, newest first
#[utoipa::path(get, path = "/api/v1/console/search", tag = "Console", params(SearchQuery, PageQuery), responses(
    (status = 200, body = MessageMatches),
))]
async fn search_messages(
    State(api): State<Api>,
    InQuery(SearchQuery { q, channel }): InQuery<SearchQuery>,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<MessageMatches>> {
    let words =
        filter("q", Some(q))?.ok_or_else(|| ApiError::invalid("`q` is blank. Give it the words to look for."))?;
    let (channel, size) = (filter("channel", channel)?, page.size()?);
    let before = page.cursor(|cursor| cursor.parse::<i64>().ok())?;
    let complete = update_index(&api).await?;
    let mut found = api.store.search_messages(&words, channel.as_deref(), before, i64::from(size) + 1).await?;
    let has_more = found.len() > usize::from(size);
    found.truncate(size.into());
    let next_cursor = found.last().filter(|_| has_more).map(|last| last.place.to_string());
    let terms: Vec<_> = query_terms(&words).iter().map(|term| regex::escape(term)).collect();
    let any_term = RegexBuilder::new(&terms.join("|")).case_insensitive(true).build().ok();
    let mut data = Vec::new();
    for FoundMessage { conversation, thread, seq, at, text, .. } in found {
        let text = clean(&text);
        let start = any_term.as_ref().and_then(|terms| terms.find(&text)).map_or(0, |first| first.start());
        data.push(MessageMatch {
            id: message_id(seq),
            conversation: ChatRef::look_up(&api, &conversation).await?,
            thread: thread.to_string(),
            created_at: at.rfc3339(),
            excerpt: excerpt(&text, start),
        });
    }
    Ok(Json(MessageMatches { data, has_more, next_cursor, complete }))
}

/// Whether all that was said before this request is in the index now.
async fn update_index(api: &Api) -> Result<bool> {
    let (store, stop) = (api.store.clone(), api.stop.clone());
    let indexing = tokio::spawn(async move {
        let outcome = stop.run_until_cancelled(store.index_all()).await.unwrap_or(Ok(false));
        outcome.inspect_err(|error| tracing::warn!(%error, "indexing failed, and goes on with the next search"))
    });
    match tokio::time::timeout(PATIENCE, indexing).await {
        Ok(Ok(outcome)) => Ok(outcome?),
        _ => Ok(false),
    }
}

/// From a little before byte `start`.
fn excerpt(text: &str, start: usize) -> String {
    match text[..start].char_indices().rev().nth(CHARS_BEFORE).filter(|(from, _)| *from > 0) {
        Some((from, _)) => format!("…{}", clip(&text[from..], EXCERPT_CHARS)),
        None => clip(text, EXCERPT_CHARS),
    }
}
