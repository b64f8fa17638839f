//! The gateway's WebSocket.
//!
//! serenity's shard runner is not used: it cannot go through a proxy, it hands events over out of order, and it falls
//! back to Discord's public host when `api_url` fails. This socket is an upgraded connection of the REST client.

use super::common::{CALL_DEADLINE, transport_error};
use futures_util::{SinkExt, StreamExt};
use reqwest::{Client, StatusCode, Upgraded, header};
use tokio::time::timeout;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::{client::generate_key, derive_accept_key},
        protocol::Role,
    },
};

pub struct Socket(WebSocketStream<Upgraded>);

/// Why a connection is over.
#[derive(Debug, thiserror::Error)]
pub enum Ended {
    #[error("closed with code {0}")]
    Closed(u16),
    #[error("{0}")]
    Broken(String),
}

impl Ended {
    pub fn broken(cause: impl ToString) -> Self {
        Self::Broken(cause.to_string())
    }
}

impl Socket {
    pub async fn open(client: &Client, gateway_url: &str) -> Result<Self, Ended> {
        let url = gateway_url.strip_prefix("ws").map_or_else(|| gateway_url.to_owned(), |rest| format!("http{rest}"));
        let key = generate_key();
        let request = client
            .get(url)
            .query(&[("v", "10"), ("encoding", "json")])
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, &key);
        let response = timeout(CALL_DEADLINE, request.send()).await.map_err(Ended::broken)?;
        let response = response.map_err(|error| Ended::broken(transport_error(&error)))?;
        let accept = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
        let is_accepted = accept.is_some_and(|accept| *accept == derive_accept_key(key.as_bytes()));
        if response.status() != StatusCode::SWITCHING_PROTOCOLS || !is_accepted {
            return Err(Ended::Broken(format!("the gateway answered {} to a WebSocket", response.status())));
        }
        let connection = response.upgrade().await.map_err(|error| Ended::broken(transport_error(&error)))?;
        Ok(Self(WebSocketStream::from_raw_socket(connection, Role::Client, None).await))
    }

    pub async fn send(&mut self, opcode: serenity::constants::Opcode, data: serde_json::Value) -> Result<(), Ended> {
        let frame = Message::Text(serde_json::json!({"op": opcode, "d": data}).to_string());
        timeout(CALL_DEADLINE, self.0.send(frame)).await.map_err(Ended::broken)?.map_err(Ended::broken)
    }

    /// The next text frame. No compression is asked for, so there are no others that matter.
    pub async fn receive(&mut self) -> Result<String, Ended> {
        const NO_CODE: u16 = 1005;
        loop {
            match self.0.next().await.ok_or_else(|| Ended::broken("the connection ended"))?.map_err(Ended::broken)? {
                Message::Text(text) => return Ok(text),
                Message::Close(frame) => return Err(Ended::Closed(frame.map_or(NO_CODE, |frame| frame.code.into()))),
                _ => {}
            }
        }
    }
}
