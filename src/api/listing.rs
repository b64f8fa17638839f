//! What all lists share, and pages of conversations.

use super::error::{ApiError, Result};
use crate::{
    chat::{ConversationId, Time, is_short_id},
    store::{Bookmark, Conversation, Store},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

const DEFAULT_PAGE: u16 = 50;
const LARGEST_PAGE: u16 = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    #[param(minimum = 1, maximum = 200, default = 50)]
    limit: Option<u16>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

impl PageQuery {
    pub fn size(&self) -> Result<u16> {
        page_size(self.limit)
    }

    /// For a list that is whole unless a page is asked for.
    pub fn is_given(&self) -> bool {
        self.limit.is_some() || self.cursor.is_some()
    }

    /// The cursor, if there is one, as `read` makes it out.
    pub fn cursor<T>(&self, read: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
        self.cursor.as_deref().map(|cursor| read(cursor).ok_or_else(|| unknown_cursor("cursor"))).transpose()
    }
}

#[derive(Serialize, ToSchema)]
pub struct Page<T> {
    pub data: Vec<T>,
    pub has_more: bool,
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    pub fn new(data: Vec<T>, next_cursor: Option<String>) -> Self {
        Self { data, has_more: next_cursor.is_some(), next_cursor }
    }
}

pub fn page_size(limit: Option<u16>) -> Result<u16> {
    let size = Some(limit.unwrap_or(DEFAULT_PAGE)).filter(|size| (1..=LARGEST_PAGE).contains(size));
    size.ok_or_else(|| ApiError::invalid(format!("`limit` must be from 1 to {LARGEST_PAGE}.")))
}

pub fn unknown_cursor(name: &str) -> ApiError {
    ApiError::not_found("CURSOR_NOT_FOUND", format!("`{name}` is not from this list. Leave it out to start again."))
}

/// The most recently active first. Deleted sessions are left out.
pub async fn conversations(
    store: &Store,
    channel: Option<&str>,
    named: Option<&str>,
    query: PageQuery,
) -> Result<Page<Conversation>> {
    let (size, mut from) = (query.size()?, query.cursor(read_cursor)?);
    let mut page = Vec::new();
    loop {
        let batch = store.conversations_after(channel, named, from.as_ref(), i64::from(size) + 1).await?;
        let is_last = batch.len() <= usize::from(size);
        for (bookmark, conversation) in batch {
            if conversation.session.is_some() || !conversation.address.is_session() {
                if page.len() == usize::from(size) {
                    return Ok(Page::new(page, from.map(|from| cursor_at(from.updated_at, &from.id))));
                }
                page.push(conversation);
            }
            from = Some(bookmark);
        }
        if is_last {
            return Ok(Page::new(page, None));
        }
    }
}

fn read_cursor(cursor: &str) -> Option<Bookmark> {
    time_and_id(cursor).map(|(updated_at, id)| Bookmark { updated_at, id: ConversationId::new(id) })
}

/// The cursor of a list that is ordered by a time and an id.
pub fn cursor_at(time: Time, id: &str) -> String {
    format!("{}_{id}", time.0)
}

/// Reads what [`cursor_at`] wrote.
pub fn time_and_id(cursor: &str) -> Option<(Time, String)> {
    // PostgreSQL fails on a NUL in text.
    let (time, id) = cursor.split_once('_').filter(|_| !cursor.contains(char::is_control))?;
    Some((Time(time.parse().ok()?), id.to_owned()))
}

pub fn time_and_short_id(cursor: &str) -> Option<(Time, String)> {
    time_and_id(cursor).filter(|(_, id)| is_short_id(id))
}
