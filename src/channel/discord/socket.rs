//! The gateway's WebSocket.
//!
//! serenity's shard runner is not used: it cannot go through a proxy, it hands events over out of order, and it falls
//! back to Discord's public host when `api_url` fails. This socket is an upgraded connection of the REST client.

use super::common::{CALL_DEADLINE, transport_error};
use futures_util::{SinkExt, StreamExt};
use reqwest::Client;
use reqwest_websocket::{Message, RequestBuilderExt, WebSocket};
use tokio::time::timeout;

pub struct Socket(WebSocket);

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

impl From<reqwest_websocket::Error> for Ended {
    fn from(error: reqwest_websocket::Error) -> Self {
        match error {
            reqwest_websocket::Error::Reqwest(error) => Self::broken(transport_error(&error)),
            other => Self::broken(anyhow::Error::new(other).root_cause()),
        }
    }
}

impl Socket {
    pub async fn open(client: &Client, gateway_url: &str) -> Result<Self, Ended> {
        let request = client.get(gateway_url).query(&[("v", "10"), ("encoding", "json")]).upgrade();
        let response = timeout(CALL_DEADLINE, request.send()).await.map_err(Ended::broken)??;
        Ok(Self(response.into_websocket().await?))
    }

    pub async fn send(&mut self, opcode: serenity::constants::Opcode, data: serde_json::Value) -> Result<(), Ended> {
        let frame = Message::Text(serde_json::json!({"op": opcode, "d": data}).to_string());
        Ok(timeout(CALL_DEADLINE, self.0.send(frame)).await.map_err(Ended::broken)??)
    }

    /// The next text frame. No compression is asked for, so there are no others that matter.
    pub async fn receive(&mut self) -> Result<String, Ended> {
        loop {
            match self.0.next().await.ok_or_else(|| Ended::broken("the connection ended"))?? {
                Message::Text(text) => return Ok(text),
                Message::Close { code, .. } => return Err(Ended::Closed(code.into())),
                _ => {}
            }
        }
    }
}
