//! The session API. A session is a conversation of the HTTP channel.

mod approvals;
mod chat;
mod checkpoints;
mod event;
mod lifecycle;
mod messages;
mod metrics;
mod socket;
mod tool_calls;
mod uploads;

pub use chat::{ChatRequest, action};
pub use event::{EventView, UsageView};
pub use lifecycle::NewSession;
pub use messages::{FilePath, MessageQuery, message_id, newest_entries, stored_file};
pub use socket::Incoming;
pub use tool_calls::Cursor as CallCursor;

use super::{
    Api, Routes,
    error::{ApiError, Result},
    extract::{Caller, InPath, refuse_clash},
};
use crate::{
    chat::{Address, Admission, Entry, Time},
    store::{Conversation, Preferences, Session, Step},
};
use axum::{
    extract::FromRequestParts,
    http::{StatusCode, request::Parts},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::IntoParams;

pub const LONGEST_MESSAGE: usize = 100_000;
const LONGEST_ID: usize = 200;
pub const ID_RULE: &str = "A session's id is a lower-case UUID, or three or more segments of A-Z a-z 0-9 _ . @ - \
    joined by colons, such as `main:cli:notes`, of 200 characters at most.";

pub fn routes() -> Routes {
    lifecycle::routes()
        .merge(chat::routes())
        .merge(socket::routes())
        .merge(messages::routes())
        .merge(tool_calls::routes())
        .merge(approvals::routes())
        .merge(checkpoints::routes())
        .merge(metrics::routes())
        .merge(uploads::routes())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SessionPath {
    /// The session's id.
    id: String,
}

/// The session that the path names, ended or not.
pub struct AnySession(pub Conversation);

/// The session that the path names, if it has not ended.
pub struct ActiveSession(pub Conversation);

impl FromRequestParts<Api> for AnySession {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self> {
        let InPath(SessionPath { id }) = InPath::from_request_parts(parts, api).await?;
        load(api, &id).await.map(Self)
    }
}

impl FromRequestParts<Api> for ActiveSession {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self> {
        active(AnySession::from_request_parts(parts, api).await?.0).map(Self)
    }
}

pub fn is_id(id: &str) -> bool {
    is_name(id) || uuid::Uuid::try_parse(id).is_ok_and(|uuid| uuid.to_string() == id)
}

/// An id that the client chose.
fn is_name(id: &str) -> bool {
    let is_segment =
        |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.@-".contains(c));
    id.len() <= LONGEST_ID && id.split(':').count() >= 3 && id.split(':').all(is_segment)
}

pub async fn load(api: &Api, id: &str) -> Result<Conversation> {
    find(api, id).await?.ok_or_else(not_found)
}

/// The session that a message or an upload is for. A name that is new makes one.
async fn open_for_writing(api: &Api, id: &str) -> Result<Conversation> {
    active(if is_name(id) { find_or_make(api, id, Seed::default()).await? } else { load(api, id).await? })
}

pub async fn find(api: &Api, id: &str) -> Result<Option<Conversation>> {
    if !is_id(id) {
        return Err(ApiError { message: format!("There is no such session. {ID_RULE}"), ..not_found() });
    }
    // A deleted session keeps its row, so that its turns can wind down and its events' numbers never repeat.
    Ok(api.store.conversation(&Address::session(id).conversation()).await?.filter(|found| found.session.is_some()))
}

/// What a new session begins with.
#[derive(Default, Serialize)]
pub struct Seed {
    pub preferences: Preferences,
    pub metadata: Map<String, Value>,
    pub history: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stateless_caller: Option<String>,
}

/// The session `id`, which is made from `seed` if it is new.
pub async fn find_or_make(api: &Api, id: &str, seed: Seed) -> Result<Conversation> {
    if let Some(conversation) = find(api, id).await? {
        return Ok(conversation);
    }
    let address = Address::session(id);
    make(api.store.step_at(&address.conversation(), &address).await?, seed).await
}

/// A new session, or for a retry the one that the first request made. `route` is the scope of the caller's key.
pub async fn make_once(api: &Api, caller: &Caller, route: &str, seed: Seed) -> Result<Conversation> {
    let address = Address::session(&caller.stable_id(route));
    let mut step = api.store.step_at(&address.conversation(), &address).await?;
    let admission = step.admit_keyed(&format!("seed:{}", address.chat), &seed).await?;
    if admission == Admission::Taken {
        return make(step, seed).await;
    }
    let conversation = step.conversation.clone();
    step.abandon().await?;
    refuse_clash(admission).map(|()| *conversation)
}

async fn make(mut step: Step, seed: Seed) -> Result<Conversation> {
    // With a thread, it is not new: a request that raced this one has made it.
    if step.conversation.thread.is_none() || step.conversation.session.is_none() {
        step.conversation.session =
            Some(Session { metadata: seed.metadata, stateless_caller: seed.stateless_caller, ..Session::default() });
        step.conversation.preferences = seed.preferences;
        step.conversation.created_at = Time::now();
        for entry in &seed.history {
            let thread = step.conversation.bind().id.clone();
            step.append(&thread, entry).await?;
        }
    }
    let conversation = step.conversation.clone();
    step.commit().await?;
    Ok(*conversation)
}

pub fn active(conversation: Conversation) -> Result<Conversation> {
    if conversation.session.as_ref().is_some_and(|session| session.has_ended) {
        Err(not_active())
    } else {
        Ok(conversation)
    }
}

pub fn not_found() -> ApiError {
    ApiError::not_found("SESSION_NOT_FOUND", "There is no such session. POST /api/v1/sessions makes one.")
}

pub fn not_active() -> ApiError {
    ApiError::new(StatusCode::GONE, "SESSION_NOT_ACTIVE", "The session has ended. It can be read, but takes no more.")
}
