//! What Discord's gateway says about the connection itself, played frame by frame.

use super::*;
use crate::support::wire::Port;
use axum::{
    Router,
    extract::ws::{Message, WebSocket, WebSocketUpgrade},
    routing::get,
};
use tokio::sync::mpsc;

struct Gateway {
    connections: mpsc::UnboundedReceiver<WebSocket>,
    socket: WebSocket,
    _serve: Server,
}

impl Gateway {
    /// A session whose last event was number 5.
    async fn with_heartbeat(milliseconds: u64) -> Self {
        let (bot, port) = (Bot::prepare(Channel::Discord, "").await, Port::bind().await);
        let url = format!("ws://{}", port.address());
        let (connected, mut connections) = mpsc::unbounded_channel();
        let accept =
            |upgrade: WebSocketUpgrade| async { upgrade.on_upgrade(async move |socket| drop(connected.send(socket))) };
        port.serve(Router::new().route("/", get(accept)));
        next_gateway(&bot, &url, 999);
        let serve = bot.home.serve().await;
        let socket = next(&mut connections).await;
        let mut gateway = Self { connections, socket, _serve: serve };
        assert_eq!(gateway.greet(milliseconds).await["op"], 2);
        let ready = json!({
            "v": 10, "user": {"id": "100", "username": "bot"}, "guilds": [], "session_id": "first",
            "resume_gateway_url": url, "application": {"id": "100", "flags": 0},
        });
        gateway.send(json!({"op": 0, "s": 1, "t": "READY", "d": ready})).await;
        gateway.send(json!({"op": 0, "s": 5, "t": "TYPING_START", "d": {}})).await;
        gateway
    }

    /// Gives the bot's answer to the greeting.
    async fn greet(&mut self, milliseconds: u64) -> Value {
        self.send(json!({"op": 10, "d": {"heartbeat_interval": milliseconds}})).await;
        self.receive().await
    }

    async fn send(&mut self, frame: Value) {
        self.socket.send(Message::text(frame.to_string())).await.unwrap();
    }

    async fn receive(&mut self) -> Value {
        let frame = in_time(self.socket.recv(), || "a frame".to_owned()).await.unwrap().unwrap();
        serde_json::from_str(frame.to_text().unwrap()).unwrap()
    }

    async fn expect_resume(&mut self) {
        self.socket = next(&mut self.connections).await;
        let resume = json!({"token": Discord::TOKEN, "session_id": "first", "seq": 5});
        assert_eq!(self.greet(600_000).await, json!({"op": 6, "d": resume}));
    }
}

async fn next(connections: &mut mpsc::UnboundedReceiver<WebSocket>) -> WebSocket {
    in_time(connections.recv(), || "a connection".to_owned()).await.unwrap()
}

#[tokio::test]
async fn a_connection_lasts_while_its_heartbeats_are_answered() {
    let mut gateway = Gateway::with_heartbeat(1000).await;
    for _ in 0..2 {
        assert_eq!(gateway.receive().await["op"], 1);
        gateway.send(json!({"op": 11})).await;
    }
    assert_eq!(gateway.receive().await, json!({"op": 1, "d": 5}));
    gateway.expect_resume().await;
}

#[tokio::test]
async fn requests_for_a_heartbeat_and_for_a_new_connection_are_obeyed() {
    let mut gateway = Gateway::with_heartbeat(600_000).await;
    gateway.send(json!({"op": 1, "d": null})).await;
    assert_eq!(gateway.receive().await, json!({"op": 1, "d": 5}));
    gateway.send(json!({"op": 7, "d": null})).await;
    gateway.expect_resume().await;
}
