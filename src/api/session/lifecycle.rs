//! Making, listing, ending and deleting sessions.

use super::{AnySession, LONGEST_MESSAGE, Seed, SessionPath};
use crate::{
    api::{
        Api, Routes, agents,
        error::{ApiError, Result},
        extract::{Body, Caller, InQuery, check_length},
        listing::{self, Page, PageQuery},
    },
    chat::{API_CHANNEL, Usage},
    config::ApprovalMode,
    store::{Conversation, Preferences},
};
use axum::{Json, extract::State, http::StatusCode, routing::get};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_axum::routes;

/// It is part of the state that every step reads and writes.
const LARGEST_METADATA: usize = 16 << 10;
/// That state must stay within what its reader allows.
const DEEPEST_METADATA: usize = 32;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_session, list_sessions))
        .route("/api/v1/sessions/", get(list_sessions).post(create_session))
        .routes(routes!(get_session, delete_session))
        .routes(routes!(end_session))
}

#[derive(Deserialize, ToSchema)]
pub struct NewSession {
    agent_id: Option<String>,
    config: Option<SessionConfig>,
    /// Standing instructions, as `/instructions` sets them.
    #[schema(max_length = 100000)]
    system_prompt: Option<String>,
    /// Anything of yours, up to 16 KiB.
    #[schema(value_type = Option<Object>)]
    metadata: Option<Map<String, Value>>,
}

impl NewSession {
    /// Without the agent, which the gateway may have to be asked about.
    pub fn into_seed(self) -> Result<Seed> {
        check_length("system_prompt", self.system_prompt.as_deref().unwrap_or_default(), LONGEST_MESSAGE)?;
        let metadata = self.metadata.unwrap_or_default();
        let is_too_large = serde_json::to_vec(&metadata).is_ok_and(|json| json.len() > LARGEST_METADATA);
        if is_too_large || metadata.values().any(|value| depth(value) > DEEPEST_METADATA) {
            let size = LARGEST_METADATA >> 10;
            return Err(ApiError::invalid(format!("Keep `metadata` within {size} KiB and {DEEPEST_METADATA} levels.")));
        }
        let preferences = Preferences {
            instructions: self.system_prompt.filter(|prompt| !prompt.trim().is_empty()),
            approval_mode: self.config.and_then(|config| config.approval_mode).map(|mode| match mode {
                Mode::Manual => ApprovalMode::Manual,
                Mode::Auto => ApprovalMode::Auto,
            }),
            ..Preferences::default()
        };
        Ok(Seed { preferences, metadata, ..Seed::default() })
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
struct SessionConfig {
    approval_mode: Option<Mode>,
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ApprovalMode)]
enum Mode {
    Manual,
    Auto,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum SessionStatus {
    Active,
    Ended,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Session)]
pub struct SessionView {
    id: String,
    agent_id: String,
    status: SessionStatus,
    /// In the current thread.
    message_count: i64,
    created_at: String,
    updated_at: String,
    config: SessionConfig,
    #[schema(value_type = Object)]
    metadata: Map<String, Value>,
}

impl SessionView {
    pub fn of(api: &Api, conversation: Conversation) -> Self {
        let message_count = conversation.thread.as_ref().map_or(0, |thread| thread.view.length());
        let mode = match conversation.preferences.approval_mode.unwrap_or(api.manager.settings().agent.approval_mode) {
            ApprovalMode::Manual => Mode::Manual,
            ApprovalMode::Auto => Mode::Auto,
        };
        let agent_id = agents::name_of(&api.manager.settings(), &conversation);
        let session = conversation.session.unwrap_or_default();
        Self {
            id: conversation.address.chat.to_string(),
            agent_id,
            status: if session.has_ended { SessionStatus::Ended } else { SessionStatus::Active },
            message_count,
            created_at: conversation.created_at.rfc3339(),
            updated_at: conversation.updated_at.rfc3339(),
            config: SessionConfig { approval_mode: Some(mode) },
            metadata: session.metadata,
        }
    }
}

/// Make a session
#[utoipa::path(post, path = "/api/v1/sessions", tag = "Sessions", params(Caller), request_body = Option<NewSession>, responses(
    (status = 201, body = SessionView),
    (status = 404, description = "AGENT_NOT_FOUND"),
    (status = 502, description = "GATEWAY_UNREACHABLE"),
))]
async fn create_session(
    State(api): State<Api>,
    caller: Caller,
    Body(new): Body<NewSession>,
) -> Result<(StatusCode, Json<SessionView>)> {
    let agent = new.agent_id.clone();
    let mut seed = new.into_seed()?;
    seed.preferences.agent = agents::choose(&api, agent.as_deref(), None).await?;
    let conversation = super::make_once(&api, &caller, "sessions", seed).await?;
    Ok((StatusCode::CREATED, Json(SessionView::of(&api, conversation))))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// List sessions, the most recently active first
#[utoipa::path(get, path = "/api/v1/sessions", tag = "Sessions", params(PageQuery), responses(
    (status = 200, body = Page<SessionView>),
    (status = 404, description = "CURSOR_NOT_FOUND"),
))]
async fn list_sessions(State(api): State<Api>, InQuery(query): InQuery<PageQuery>) -> Result<Json<Page<SessionView>>> {
    let page = listing::conversations(&api.store, Some(API_CHANNEL), None, query).await?;
    let sessions = page.data.into_iter().map(|conversation| SessionView::of(&api, conversation)).collect();
    Ok(Json(Page::new(sessions, page.next_cursor)))
}

/// Read a session
#[utoipa::path(get, path = "/api/v1/sessions/{id}", tag = "Sessions", params(SessionPath), responses(
    (status = 200, body = SessionView),
))]
async fn get_session(State(api): State<Api>, AnySession(conversation): AnySession) -> Json<SessionView> {
    Json(SessionView::of(&api, conversation))
}

/// End a session
///
/// Its run is stopped, and its waiting messages are cancelled. It can still be read.
#[utoipa::path(post, path = "/api/v1/sessions/{id}/end", tag = "Sessions", params(SessionPath), responses(
    (status = 200, body = SessionView),
))]
async fn end_session(State(api): State<Api>, AnySession(conversation): AnySession) -> Result<Json<SessionView>> {
    let ended = api.manager.end_session(&conversation.id).await?.ok_or_else(super::not_found)?;
    Ok(Json(SessionView::of(&api, ended)))
}

/// Delete a session and all that was said in it
#[utoipa::path(delete, path = "/api/v1/sessions/{id}", tag = "Sessions", params(SessionPath), responses(
    (status = 204, description = "Deleted"),
))]
async fn delete_session(State(api): State<Api>, AnySession(conversation): AnySession) -> Result<StatusCode> {
    api.manager.erase(&conversation.id).await?;
    if let Some(mut step) = api.store.step(&conversation.id).await? {
        (step.conversation.session, step.conversation.preferences) = (None, Preferences::default());
        step.conversation.usage = Usage::default();
        step.wipe_traces();
        step.commit().await?;
    }
    Ok(StatusCode::NO_CONTENT)
}
