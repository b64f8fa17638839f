//! A thread's messages and checkpoints as one list, and going back to a checkpoint.

use super::{
    ActiveSession, AnySession, SessionPath, chat,
    lifecycle::SessionView,
    messages::{MessageView, seq_of},
};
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
    store::{Store, Thread},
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

/// The thread is part of the id, so that an id never names a checkpoint of another thread.
fn id_prefix(thread: &Thread) -> String {
    format!("{}-", thread.id)
}

fn checkpoint_number(thread: &Thread, id: &str) -> Option<i64> {
    id.trim_start_matches(ITEM_PREFIX)
        .strip_prefix(&id_prefix(thread))?
        .parse::<i64>()
        .ok()
        .filter(|number| *number > 0)
}

/// A place in the list: the newest entry and the newest checkpoint up to it.
#[derive(Default)]
struct Place {
    entry: i64,
    checkpoint: i64,
}

/// `None` if the item is not in the list.
async fn place_of(store: &Store, thread: &Thread, id: &str) -> Result<Option<Place>> {
    if let Some(entry) = seq_of(id) {
        let found = store.first_entries(&thread.id, thread.view.head, entry - 1, 1).await?;
        if found.first().is_none_or(|found| found.seq != entry) {
            return Ok(None);
        }
        return Ok(Some(Place { entry, checkpoint: store.checkpoint_before(thread, entry).await? }));
    }
    let Some(checkpoint) = checkpoint_number(thread, id) else { return Ok(None) };
    let found = store.checkpoints_after(thread, checkpoint - 1, 1).await?;
    Ok(found.first().map(|(entry, _)| Place { entry: *entry, checkpoint }))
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
    let size = page_size(query.limit)?;
    let Some(thread) = &conversation.thread else {
        let empty = Json(Items { object: "list", data: Vec::new(), has_more: false });
        return if query.after.is_some() { Err(unknown_cursor("after")) } else { Ok(empty) };
    };
    let from = match &query.after {
        Some(id) => place_of(&api.store, thread, id).await?.ok_or_else(|| unknown_cursor("after"))?,
        None => Place::default(),
    };
    // One more shows whether there is another page.
    let count = i64::from(size) + 1;
    let entries = api.store.first_entries(&thread.id, thread.view.head, from.entry, count).await?;
    let checkpoints = api.store.checkpoints_after(thread, from.checkpoint, count).await?;
    let messages = entries.into_iter().map(|recorded| ((recorded.seq, 0), Item::Message(recorded.into())));
    let checkpoints = checkpoints.into_iter().map(|(entry, checkpoint)| {
        let checkpoint_id = format!("{}{}", id_prefix(thread), checkpoint.number);
        let item = Item::Checkpoint {
            id: format!("{ITEM_PREFIX}{checkpoint_id}"),
            checkpoint_id,
            workflow_id: agents::name_of(&api.manager.settings(), &conversation),
            timestamp: checkpoint.at.rfc3339(),
            status: "completed",
        };
        ((entry, checkpoint.number), item)
    });
    let mut items: Vec<_> = messages.chain(checkpoints).collect();
    items.sort_by_key(|(place, _)| *place);
    let has_more = items.len() > usize::from(size);
    let data = items.into_iter().take(size.into()).map(|(_, item)| item).collect();
    Ok(Json(Items { object: "list", data, has_more }))
}

/// Bring back a checkpoint's messages, goal and files
#[utoipa::path(post, path = "/api/v1/sessions/{id}/checkpoints/{checkpoint_id}/restore", tag = "History",
    params(SessionPath, CheckpointPath, Caller), responses(
    (status = 200, body = SessionView),
    (status = 409, description = "RESTORE_REFUSED: a run is active, or the gateway cannot undo"),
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
    let number = checkpoint_number(thread, &checkpoint_id).filter(|number| *number <= newest);
    let command = chat::message(format!("/restore {}", number.ok_or_else(missing)?))?;
    let outcome = Outcome::of(Feed::submit(&api, &conversation.address, &caller, command).await?).await?;
    if outcome.finish != Finish::Stop {
        return Err(ApiError::conflict("RESTORE_REFUSED", outcome.text()));
    }
    let restored = super::load(&api, &conversation.address.chat).await?;
    Ok(Json(SessionView::of(&api, restored)))
}
