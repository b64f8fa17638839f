//! A WebSocket. It is an upgraded connection of the channel's HTTP client, and so goes through its proxy.

use crate::channel::{
    ChannelFault,
    common::{CALL_DEADLINE, transport_error},
};
use futures_util::{SinkExt, StreamExt};
use reqwest::{RequestBuilder, StatusCode, header::HeaderMap};
use reqwest_websocket::{CloseCode, Message as Frame, RequestBuilderExt, WebSocket};
use tokio::time::timeout;

pub struct Socket(WebSocket);

/// Why a connection is over, or was never made.
#[derive(Debug, thiserror::Error)]
pub enum Ended {
    #[error("closed with code {0}")]
    Closed(u16),
    #[error("the upgrade was answered with {0}")]
    Refused(StatusCode, Box<HeaderMap>),
    #[error("{0}")]
    Broken(String),
    /// It is routine. The next connection is opened at once, before this one is closed.
    #[error("the platform asked for a new connection")]
    Renew,
    /// It is worded already.
    #[error(transparent)]
    Fault(#[from] ChannelFault),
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
    /// `request` is a GET of the socket's URL. No error holds that URL.
    pub async fn open(request: RequestBuilder) -> Result<Self, Ended> {
        let response = timeout(CALL_DEADLINE, request.upgrade().send()).await.map_err(Ended::broken)??;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            return Err(Ended::Refused(response.status(), Box::new(response.headers().clone())));
        }
        Ok(Self(response.into_websocket().await?))
    }

    pub async fn send(&mut self, frame: Frame) -> Result<(), Ended> {
        Ok(timeout(CALL_DEADLINE, self.0.send(frame)).await.map_err(Ended::broken)??)
    }

    /// The text that the platform opens with.
    pub async fn greeting(&mut self) -> Result<String, Ended> {
        match timeout(CALL_DEADLINE, self.receive()).await.map_err(Ended::broken)?? {
            Frame::Text(text) => Ok(text),
            _ => Err(Ended::broken("the platform sent no greeting")),
        }
    }

    /// The next text, bytes or pong. Pings are answered underneath. It is safe to cancel.
    pub(super) async fn receive(&mut self) -> Result<Frame, Ended> {
        loop {
            match self.0.next().await.ok_or_else(|| Ended::broken("the connection ended"))?? {
                Frame::Close { code, .. } => return Err(Ended::Closed(code.into())),
                Frame::Ping(_) => {}
                frame => return Ok(frame),
            }
        }
    }

    pub(super) async fn close(self) {
        self.0.close(CloseCode::Normal, None).await.ok();
    }
}
