//! A script's message to a chat.

use super::{
    Api, Routes,
    error::{ApiError, Result},
    extract::{Body, Caller, check_text, conversation_id, refuse_clash},
    session::LONGEST_MESSAGE,
};
use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(notify))
}

#[derive(Deserialize, ToSchema)]
struct Notification {
    /// `channel:chat`, or `channel:chat:topic`.
    #[schema(example = "telegram:424242")]
    conversation: String,
    #[schema(min_length = 1, max_length = 100000)]
    text: String,
}

#[derive(Serialize, ToSchema)]
struct Queued {
    #[schema(example = "queued")]
    status: &'static str,
}

/// Send a message to a chat that has talked to the bot
///
/// It goes through the outbox, and starts no run.
#[utoipa::path(post, path = "/api/v1/notify", tag = "Notifications", params(Caller), request_body = Notification, responses(
    (status = 202, body = Queued, description = "Stored, and owed to the chat"),
    (status = 404, description = "CHAT_NOT_FOUND"),
))]
async fn notify(
    State(api): State<Api>,
    caller: Caller,
    Body(Notification { conversation, text }): Body<Notification>,
) -> Result<(StatusCode, Json<Queued>)> {
    check_text("text", &text, LONGEST_MESSAGE)?;
    if let Some(id) = conversation_id(&conversation)
        && let Some(admission) = api.manager.notify(&id, &caller.event_id(&format!("notify/{id}")), text).await?
    {
        refuse_clash(admission)?;
        return Ok((StatusCode::ACCEPTED, Json(Queued { status: "queued" })));
    }
    let message = "No such chat has talked to the bot. Name one as `telegram:424242`; the console lists them.";
    Err(ApiError::not_found("CHAT_NOT_FOUND", message))
}
