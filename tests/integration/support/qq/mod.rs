//! A strict stand-in for QQ's bot platform. A user's or a group's number is its openid.

mod contract;
mod gateway;
mod messages;
mod rest;
mod uploads;
mod users;

use std::{
    collections::{HashMap, HashSet},
    ops::Deref,
};

use serde_json::Value;

use self::{gateway::Gateway, messages::Ticket, uploads::Upload};
use super::{
    call::File,
    chat::Chat,
    log::{Log, Watched},
    screen::Screen,
    sockets::Sockets,
    wire::{Port, Wire},
};

/// Dereferences to its [`Wire`], for `url`, `calls`, `refusals` and `faults`.
#[derive(Clone)]
pub struct Qq {
    /// What the bot has sent over the gateway: `op` 1 is a heartbeat, 2 an IDENTIFY and 6 a RESUME.
    pub frames: Log<Value>,
    wire: Wire,
    state: Watched<State>,
    screen: Screen,
}

#[derive(Default)]
struct State {
    gateway: Gateway,
    last_id: i64,
    /// The number of the token that works.
    token: usize,
    /// By the `msg_id` or `event_id` that a reply names.
    tickets: HashMap<String, Ticket>,
    /// Each message as a quote shows it.
    quotable: HashMap<i64, Value>,
    /// Presses that have not been confirmed.
    presses: HashSet<String>,
    downloads: HashMap<String, File>,
    uploads: Vec<Upload>,
    blocked: HashSet<i64>,
    /// Chats that take nothing unprompted.
    prompted_only: HashSet<i64>,
    /// Chats that have had their wake-up.
    woken: HashSet<i64>,
    hides_discussion: bool,
}

impl State {
    fn new_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id
    }

    fn access_token(&self) -> String {
        format!("qq-access-token-{}-zyxwvutsrq", self.token)
    }

    fn accepts(&self, credential: Option<&str>) -> bool {
        credential == Some(format!("QQBot {}", self.access_token()).as_str())
    }
}

impl Deref for Qq {
    type Target = Wire;

    fn deref(&self) -> &Wire {
        &self.wire
    }
}

impl Qq {
    pub const APP_ID: &str = "102000777";
    pub const SECRET: &str = "test-qq-app-secret-0123456789abcdef";
    pub const USERNAME: &str = "Goalie";
    pub const GROUP: i64 = 700_700;
    pub const SEND: &str = "POST /v2/*/*/messages";

    async fn open() -> Self {
        let port = Port::bind().await;
        let wire = Wire::new("qq", &port);
        let qq = Self { frames: Log::default(), wire, state: Watched::default(), screen: Screen::default() };
        let (rest, listener) = (qq.clone(), qq.clone());
        let socket = Sockets::default().route(gateway::greet, move |peer, frame| listener.hear(peer, frame));
        let router = qq.wire.router(move |call| std::future::ready(rest.answer(&call)));
        port.serve(router.route("/websocket", socket).route("/parts/{upload}/{index}", qq.part_route()));
        qq
    }

    /// The token in use stops working, and the next one that is asked for is new.
    pub fn revoke_token(&self) {
        self.state.update(|state| state.token += 1);
    }

    /// As when a user switches unprompted messages off, or a group's owner has not switched them on.
    pub fn forbid_unprompted(&self, chat: &Chat) {
        self.state.update(|state| state.prompted_only.insert(chat.place.chat));
    }

    /// Lets the time to reply to every event so far run out.
    pub fn expire_tickets(&self) {
        self.state.update(|state| state.tickets.values_mut().for_each(|ticket| ticket.has_expired = true));
    }

    /// The group delivers only mentions, as it does until its owner allows more.
    pub fn hide_discussion(&self) {
        self.state.update(|state| state.hides_discussion = true);
    }
}
