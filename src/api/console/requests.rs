//! What the console's routes read from a request.

use crate::{
    api::{
        Api,
        error::{ApiError, Result},
        extract::{InPath, InQuery, accepted_language, check_length, conversation_id},
    },
    chat::ThreadId,
    i18n::Lang,
    store::{Conversation, Thread},
};
use axum::{extract::FromRequestParts, http::request::Parts};
use serde::Deserialize;
use utoipa::IntoParams;

const LONGEST_FILTER: usize = 300;

/// That of the labels and sentences in an answer.
pub struct Language(pub Lang);

impl FromRequestParts<Api> for Language {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self> {
        Ok(Self(accepted_language(&parts.headers).unwrap_or(api.manager.settings().locale)))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ChatPath {
    /// `channel:chat`, or `channel:chat:topic`. A session's is `api:` and its id.
    id: String,
}

/// The conversation that the path names.
pub struct AnyChat(pub Conversation);

impl FromRequestParts<Api> for AnyChat {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self> {
        let InPath(ChatPath { id }) = InPath::from_request_parts(parts, api).await?;
        let id = conversation_id(&id).ok_or_else(no_such_chat)?;
        api.store.conversation(&id).await?.map(Self).ok_or_else(no_such_chat)
    }
}

pub fn no_such_chat() -> ApiError {
    ApiError::not_found("CHAT_NOT_FOUND", "There is no such conversation.")
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ThreadQuery {
    /// The conversation's current thread, unless another is named.
    thread: Option<String>,
}

/// The conversation that the path names, and the thread of it that the query does. A new conversation has none.
pub struct ChatThread(pub Conversation, pub Option<Thread>);

impl FromRequestParts<Api> for ChatThread {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self> {
        let AnyChat(conversation) = AnyChat::from_request_parts(parts, api).await?;
        let InQuery(ThreadQuery { thread }) = InQuery::from_request_parts(parts, api).await?;
        let Some(id) = filter("thread", thread)?.map(ThreadId::new) else {
            let current = conversation.thread.clone();
            return Ok(Self(conversation, current));
        };
        let missing = || ApiError::not_found("THREAD_NOT_FOUND", "This conversation has no such thread.");
        let thread = api.store.thread_of(&conversation, &id).await?.ok_or_else(missing)?;
        Ok(Self(conversation, Some(thread)))
    }
}

/// A value to look for. A blank one is none.
pub fn filter(name: &str, value: Option<String>) -> Result<Option<String>> {
    let value = value.as_deref().unwrap_or_default().trim();
    check_length(name, value, LONGEST_FILTER)?;
    // PostgreSQL fails on a NUL in text.
    if value.contains(char::is_control) {
        return Err(ApiError::invalid(format!("`{name}` has a control character. Leave it out.")));
    }
    Ok(Some(value.to_owned()).filter(|value| !value.is_empty()))
}
