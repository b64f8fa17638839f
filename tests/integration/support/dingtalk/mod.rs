//! DingTalk's Stream socket, both of its API hosts and its file server, on one port.
//!
//! A user's staff id is their number. As on DingTalk, what is said while no socket is open is lost, and a group
//! delivers only what mentions the bot.

mod cards;
mod contract;
mod messages;
mod rest;
mod users;

use std::{
    collections::{HashMap, HashSet},
    future::ready,
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    Canned, File, Wire,
    screen::{Place, Screen},
    sockets::{Frame, Peer, Sockets},
    wire::Port,
};

const MESSAGES_TOPIC: &str = "/v1.0/im/bot/messages/get";

#[derive(Clone)]
pub struct DingTalk {
    pub wire: Wire,
    pub sockets: Sockets,
    screen: Screen,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    last_id: i64,
    /// Counts the tokens that have expired.
    token_age: usize,
    tickets: HashSet<String>,
    /// The frames that await their acknowledgement.
    unconfirmed: HashSet<String>,
    sessions: HashMap<String, Place>,
    /// Each message as a quote of it reads.
    quotes: HashMap<i64, Value>,
    /// By download code or media id.
    files: HashMap<String, File>,
    cards: HashMap<String, cards::Card>,
    blocked: HashSet<Place>,
    withheld_permissions: HashSet<&'static str>,
}

impl State {
    fn next_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id
    }

    fn token(&self) -> String {
        format!("0123456789abcdef-access-{}", self.token_age)
    }
}

impl DingTalk {
    pub const CLIENT_ID: &str = "dingq7goalpost0test";
    pub const SECRET: &str = "Gk3-dingtalk_client-secret-0123456789";
    pub const GROUP: i64 = -4000;

    pub async fn start() -> Self {
        let port = Port::bind().await;
        let wire = Wire::new("dingtalk", &port);
        let this = Self { wire, sockets: Sockets::default(), screen: Screen::default(), state: Arc::default() };
        let (opening, reading, serving) = (this.clone(), this.clone(), this.clone());
        let socket = this.sockets.route(move |peer| opening.admit(peer), move |_, frame| reading.read(frame));
        port.serve(this.wire.router(move |call| ready(serving.answer(&call))).route("/connect", socket));
        this
    }

    /// A refusal by the newer API.
    pub fn error(status: u16, code: &str) -> Canned {
        Canned::new(status, json!({"code": code, "message": "refused", "requestid": "7C58-9504"}))
    }

    /// Like real ones, it has characters that mean something in a URL.
    pub fn conversation_id(chat: i64) -> String {
        format!("cid/{chat}+A==")
    }

    pub fn expire_token(&self) {
        self.state.lock().token_age += 1;
    }

    /// Ends every session's webhook, before the time that its event gave.
    pub fn expire_sessions(&self) {
        self.state.lock().sessions.clear();
    }

    pub fn withhold(&self, permission: &'static str) {
        self.state.lock().withheld_permissions.insert(permission);
    }

    /// Sends a frame on the newest open socket, and gives its id.
    pub fn push(&self, topic: &str, data: &Value) -> String {
        let mut state = self.state.lock();
        let id = format!("frame-{}", state.next_id());
        let Some(peer) = self.sockets.live() else { return id };
        let kind = if topic == MESSAGES_TOPIC { "CALLBACK" } else { "SYSTEM" };
        if topic == MESSAGES_TOPIC {
            state.unconfirmed.insert(id.clone());
        }
        let time = chrono::Utc::now().timestamp_millis().to_string();
        let headers = json!({"topic": topic, "messageId": id, "contentType": "application/json", "time": time});
        let frame = json!({"specVersion": "1.0", "type": kind, "headers": headers, "data": data.to_string()});
        peer.send(Frame::text(frame.to_string()));
        id
    }

    /// Waits for the acknowledgement of a frame, and gives its data.
    pub async fn acknowledged(&self, id: &str) -> Value {
        let frame = self.sockets.frames.wait_for(|frame| acknowledgement(frame).is_some_and(|ack| ack.0 == id)).await;
        acknowledgement(&frame).unwrap().1
    }

    /// Waits until the bot has acknowledged this many frames.
    pub async fn acknowledgements(&self, count: usize) {
        self.sockets.frames.wait_for_count(count, |frame| acknowledgement(frame).is_some()).await;
    }

    /// A ticket serves once.
    fn admit(&self, peer: &Peer) {
        let ticket = url::form_urlencoded::parse(peer.query.as_bytes()).find(|(name, _)| name == "ticket");
        if !ticket.is_some_and(|(_, ticket)| self.state.lock().tickets.remove(&*ticket)) {
            peer.close(1008);
        }
    }

    fn read(&self, frame: &Frame) {
        if let Some((id, _)) = acknowledgement(frame) {
            self.state.lock().unconfirmed.remove(&id);
        }
    }
}

/// The id and the data of a well-formed one.
fn acknowledgement(frame: &Frame) -> Option<(String, Value)> {
    let ack: Value = serde_json::from_str(frame.to_text().ok()?).ok()?;
    let is_sound = ack["code"] == 200 && ack["headers"]["contentType"] == "application/json";
    let data = serde_json::from_str(ack["data"].as_str().filter(|_| is_sound)?).ok()?;
    Some((ack["headers"]["messageId"].as_str()?.to_owned(), data))
}
