//! A thread's messages and checkpoints as one list, and going back to a checkpoint.

use super::{ActiveSession, AnySession, SessionPath, chat, lifecycle::SessionView, messages::MessageView};
use crate::{
    api::{
        Api, Routes, agents,
        error::{ApiError, Result},
        extract::{Caller, InPath, InQuery},
        feed::Feed,
        listing::{page_size, unknown_cursor},
        outcome::Outcome,
    },
    chat::Finish,
    store::{Conversation, Thread},
};
use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

const ITEM_PREFIX: &str = "checkpoint_";

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_items)).routes(routes!(restore_checkpoint))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ItemQuery {
    #[param(minimum = 1, maximum = 200, default = 50)]
    limit: Option<u16>,
    /// Only items after the one with this id.
    after: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct CheckpointPath {
    /// A checkpoint's `checkpoint_id`, or its `id`.
    checkpoint_id: String,
}

#[derive(Serialize, ToSchema)]
struct Items {
    #[schema(example = "list")]
    object: &'static str,
    data: Vec<Item>,
    has_more: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Item {
    Message(MessageView),
    Checkpoint {
        id: String,
        checkpoint_id: String,
        /// The agent's name.
        workflow_id: String,
        timestamp: String,
        status: &'static str,
    },
}

impl Item {
    fn id(&self) -> &str {
        match self {
            Self::Message(MessageView { id, .. }) | Self::Checkpoint { id, .. } => id,
        }
    }
}

/// The thread is part of the id, so that an id never names a checkpoint of another thread.
fn id_prefix(thread: &Thread) -> String {
    format!("{}-", thread.id)
}

/// List messages and checkpoints, oldest first
#[utoipa::path(get, path = "/api/v1/sessions/{id}/items", tag = "History", params(SessionPath, ItemQuery), responses(
    (status = 200, body = Items),
))]
async fn list_items(
    State(api): State<Api>,
    AnySession(conversation): AnySession,
    InQuery(query): InQuery<ItemQuery>,
) -> Result<Json<Items>> {
    let size = usize::from(page_size(query.limit)?);
    let mut items = all_items(&api, &conversation).await?.into_iter();
    if query.after.is_some_and(|after| !items.any(|item| item.id() == after)) {
        return Err(unknown_cursor("after"));
    }
    let data = items.by_ref().take(size).collect();
    Ok(Json(Items { object: "list", data, has_more: items.next().is_some() }))
}

async fn all_items(api: &Api, conversation: &Conversation) -> Result<Vec<Item>> {
    let Some(thread) = &conversation.thread else { return Ok(Vec::new()) };
    let history = api.store.history(&thread.id, thread.view.head, 0).await?;
    let checkpoints = api.store.checkpoints(&thread.id, i64::MAX).await?;
    // Each checkpoint comes after the message that it stands on, even within one millisecond.
    let messages = history.into_iter().map(|recorded| ((recorded.at, recorded.seq, 0), Item::Message(recorded.into())));
    let checkpoints = checkpoints.into_iter().map(|checkpoint| {
        let checkpoint_id = format!("{}{}", id_prefix(thread), checkpoint.number);
        let item = Item::Checkpoint {
            id: format!("{ITEM_PREFIX}{checkpoint_id}"),
            checkpoint_id,
            workflow_id: agents::name_of(&api.settings, conversation),
            timestamp: checkpoint.at.rfc3339(),
            status: "completed",
        };
        ((checkpoint.at, checkpoint.view.head, checkpoint.number), item)
    });
    let mut items: Vec<_> = messages.chain(checkpoints).collect();
    items.sort_by_key(|(place, _)| *place);
    Ok(items.into_iter().map(|(_, item)| item).collect())
}

/// Bring back a checkpoint's messages, goal and files
#[utoipa::path(post, path = "/api/v1/sessions/{id}/checkpoints/{checkpoint_id}/restore", tag = "History",
    params(SessionPath, CheckpointPath, Caller), responses(
    (status = 200, body = SessionView),
    (status = 409, description = "RESTORE_REFUSED: a run is active, or the backend cannot undo"),
    (status = 410, description = "SESSION_NOT_ACTIVE"),
))]
async fn restore_checkpoint(
    State(api): State<Api>,
    ActiveSession(conversation): ActiveSession,
    InPath(CheckpointPath { checkpoint_id }): InPath<CheckpointPath>,
    caller: Caller,
) -> Result<Json<SessionView>> {
    let missing =
        || ApiError::not_found("CHECKPOINT_NOT_FOUND", "The session's current thread has no such checkpoint.");
    let thread = conversation.thread.as_ref().ok_or_else(missing)?;
    let newest = api.store.checkpoints(&thread.id, 1).await?.first().map_or(0, |checkpoint| checkpoint.number);
    let number = checkpoint_id.trim_start_matches(ITEM_PREFIX).strip_prefix(&id_prefix(thread));
    let number = number.and_then(|number| number.parse().ok()).filter(|number| (1..=newest).contains(number));
    let command = chat::message(format!("/restore {}", number.ok_or_else(missing)?))?;
    let outcome = Outcome::of(Feed::submit(&api, &conversation.address, &caller, command).await?).await?;
    if outcome.finish != Finish::Stop {
        return Err(ApiError::conflict("RESTORE_REFUSED", outcome.text()));
    }
    SessionView::of(&api, super::load(&api, &conversation.address.chat).await?).await.map(Json)
}
