//! A session over one WebSocket.

use super::{ActiveSession, SessionPath, approvals, chat, event::EventView};
use crate::{
    api::{
        Api, Routes, auth,
        error::{ApiError, Result},
        extract::{BODY_LIMIT, Caller, read_object},
        feed::{self, Feed, Item},
    },
    chat::{Address, Content, Decision},
};
use axum::{
    extract::{
        State,
        ws::{Message, WebSocket, WebSocketUpgrade, rejection::WebSocketUpgradeRejection},
    },
    http::StatusCode,
    response::Response,
};
use futures_util::StreamExt;
use serde::Deserialize;
use std::{pin::pin, time::Duration};
use tokio::time::timeout;
use utoipa_axum::routes;

/// A client that takes nothing for this long is dropped.
const SEND_DEADLINE: Duration = Duration::from_secs(60);
/// The default is 128 KiB for each socket.
const READ_BUFFER: usize = 4 << 10;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(open_socket))
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Incoming {
    Message { content: String },
    Approval { approval_id: String, approved: bool, reason: Option<String> },
    Press { action: String },
    Cancel,
}

/// Open a WebSocket
///
/// It carries the session's events, and takes `{"type":"message","content":…}`,
/// `{"type":"approval","approval_id":…,"approved":…}`, `{"type":"press","action":…}` and `{"type":"cancel"}`.
#[utoipa::path(get, path = "/api/v1/sessions/{id}/ws", tag = "Chat", params(SessionPath), responses(
    (status = 101, description = "The socket is open"),
    (status = 400, description = "WEBSOCKET_REQUIRED"),
    (status = 410, description = "SESSION_NOT_ACTIVE"),
))]
async fn open_socket(
    State(api): State<Api>,
    ActiveSession(conversation): ActiveSession,
    caller: Caller,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    let upgrade = upgrade.map_err(|rejection| {
        let message = format!("Connect with a WebSocket client. {}.", rejection.body_text());
        ApiError::new(StatusCode::BAD_REQUEST, "WEBSOCKET_REQUIRED", message)
    })?;
    let feed = Feed::open(&api, &conversation.id, None).await?;
    let upgrade = upgrade.protocols([auth::SOCKET_PROTOCOL]).read_buffer_size(READ_BUFFER);
    let upgrade = upgrade.max_message_size(BODY_LIMIT).max_frame_size(BODY_LIMIT);
    Ok(upgrade.on_upgrade(move |socket| serve(api, conversation.address, caller.without_key(), feed, socket)))
}

async fn serve(api: Api, address: Address, caller: Caller, feed: Feed, mut socket: WebSocket) {
    let mut items = pin!(feed.into_stream());
    loop {
        let item: Result<Item> = tokio::select! {
            item = items.next() => match item {
                Some(item) => item,
                None => break,
            },
            frame = socket.recv() => match frame {
                Some(Ok(frame @ (Message::Text(_) | Message::Binary(_)))) => {
                    let Err(error) = take(&api, &address, &caller, &frame.into_data()).await else { continue };
                    Err(error)
                }
                Some(Ok(_)) => continue,
                Some(Err(_)) | None => return,
            },
        };
        let json = EventView::of(&address.chat, item).frame().data;
        if !matches!(timeout(SEND_DEADLINE, socket.send(Message::text(json))).await, Ok(Ok(()))) {
            return;
        }
    }
    let _ = timeout(SEND_DEADLINE, socket.send(Message::Close(None))).await;
}

async fn take(api: &Api, address: &Address, caller: &Caller, json: &[u8]) -> Result<()> {
    let incoming = read_object(json)?;
    let conversation = super::active(super::load(api, &address.chat).await?)?;
    let content = match incoming {
        Incoming::Message { content } => chat::message(content)?,
        Incoming::Press { action } => Content::Press(chat::action(&action)?),
        Incoming::Cancel => chat::message("/stop".to_owned())?,
        Incoming::Approval { approval_id, approved, reason } => {
            let approval = approvals::still_pending(approvals::find(api, &conversation, &approval_id).await?)?;
            let decision = if approved { Decision::Approve } else { Decision::Reject };
            Content::Decide(approval.id, decision, approvals::remark(reason)?)
        }
    };
    feed::admit(api, address, caller, content).await.map(drop)
}
