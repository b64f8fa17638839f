//! The gateway WebSocket: sessions, heartbeats, resumption and closes.

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use serde_json::{Value, json};

use super::{
    Discord, shapes,
    state::{Session, State},
};

/// One connection, and how many of the session's frames it has been sent.
struct Link {
    id: i64,
    sent: usize,
}

/// Frames to send, or the code to close with.
type Step = Result<Vec<Value>, u16>;

impl Discord {
    pub(super) async fn converse(self, mut socket: WebSocket) {
        let mut link = Link { id: self.state.update(State::new_id), sent: 0 };
        let interval = self.state.read(|state| state.heartbeat_ms.unwrap_or(41250));
        let mut step: Step = Ok(vec![json!({"op": 10, "d": {"heartbeat_interval": interval}})]);
        let code = loop {
            match step {
                Ok(frames) => {
                    for frame in frames {
                        // A broken socket shows in the next read.
                        let _ = socket.send(Message::Text(frame.to_string().into())).await;
                    }
                }
                Err(code) => break code,
            }
            step = tokio::select! {
                step = self.state.until(|state| due(state, &mut link)) => step,
                received = socket.recv() => self.receive(received.and_then(Result::ok), &mut link),
            };
        };
        self.state.update(|state| state.live_socket.take_if(|live| *live == link.id));
        if code != 1006 {
            // 1005 stands for a close frame with no code in it.
            let frame = (code != 1005).then(|| CloseFrame { code, reason: "closed".into() });
            let _ = socket.send(Message::Close(frame)).await;
            // Dropping a socket with unread data would reset it, and the close frame could be lost.
            while let Some(Ok(_)) = socket.recv().await {}
        }
    }

    fn receive(&self, message: Option<Message>, link: &mut Link) -> Step {
        let frame = match message.ok_or(1006_u16)? {
            Message::Text(text) => serde_json::from_str::<Value>(text.as_str()).map_err(|_| 4002_u16)?,
            Message::Binary(_) => return Err(4002),
            Message::Close(close) => {
                if close.is_some_and(|close| matches!(close.code, 1000 | 1001)) {
                    self.state.update(|state| {
                        if state.live_socket == Some(link.id) {
                            state.session = None;
                        }
                    });
                }
                return Err(1000);
            }
            Message::Ping(_) | Message::Pong(_) => return Ok(Vec::new()),
        };
        let step = match frame["op"].as_u64() {
            Some(1) => Ok(vec![json!({"op": 11})]),
            Some(2 | 6) if !has_token(&frame["d"], self.token) => Err(4004),
            Some(2) => self.state.update(|state| identify(state, link, &frame["d"])),
            Some(6) => self.state.update(|state| resume(state, link, &frame["d"])),
            Some(3) => Ok(Vec::new()),
            _ => Err(4001),
        };
        self.frames.push(frame);
        step
    }
}

fn due(state: &State, link: &mut Link) -> Option<Step> {
    if let Some((_, code)) = state.closing.filter(|(socket, _)| *socket == link.id) {
        return Some(Err(code));
    }
    let session = state.session.as_ref().filter(|_| state.live_socket == Some(link.id))?;
    let frames = session.frames.get(link.sent..).filter(|frames| !frames.is_empty())?.to_vec();
    link.sent = session.frames.len();
    Some(Ok(frames))
}

fn has_token(data: &Value, expected: &str) -> bool {
    data["token"].as_str().is_some_and(|token| token.trim_start_matches("Bot ") == expected)
}

fn identify(state: &mut State, link: &mut Link, data: &Value) -> Step {
    if let Some(code) = state.identify_refusal {
        return Err(code);
    }
    if !data["intents"].is_u64() {
        return Err(4013);
    }
    let id = format!("session-{}", state.new_id());
    let ready = json!({
        "v": 10, "user": shapes::bot(), "session_id": id, "resume_gateway_url": state.gateway_url(),
        "guilds": [{"id": Discord::GUILD.to_string(), "unavailable": true}],
        "application": {"id": Discord::BOT_ID.to_string(), "flags": 0},
    });
    let guild = shapes::guild(state);
    state.session = Some(Session { id, frames: Vec::new() });
    state.dispatch("READY", ready);
    if !state.is_guild_away {
        state.dispatch("GUILD_CREATE", guild);
    }
    state.live_socket = Some(link.id);
    link.sent = 0;
    Ok(Vec::new())
}

fn resume(state: &mut State, link: &mut Link, data: &Value) -> Step {
    if let Some(code) = state.resume_refusal {
        return Err(code);
    }
    let Some(session) = state.session.as_ref().filter(|session| data["session_id"] == session.id.as_str()) else {
        return Ok(vec![json!({"op": 9, "d": false})]);
    };
    link.sent =
        data["seq"].as_u64().map(|seq| seq as usize).filter(|seq| *seq <= session.frames.len()).ok_or(4007_u16)?;
    state.dispatch("RESUMED", json!({}));
    state.live_socket = Some(link.id);
    Ok(Vec::new())
}
