//! A strict stand-in for Feishu's open platform and its long connection.
//!
//! Ids are the tests' numbers behind Feishu's prefixes: `ou_` for a person, `oc_` for a chat and `om_` for a message.

mod cards;
mod contract;
mod messages;
mod rest;
mod socket;
mod state;
mod users;

use std::ops::Deref;

use axum::{extract::Request, http::HeaderValue, middleware::map_request};
use serde_json::json;

pub use self::socket::Ack;
use self::state::State;
use super::{
    chat::Chat,
    faults::Canned,
    log::{Log, Watched},
    post::{ADA, BOB, CAROL, Said},
    screen::{Place, Screen},
    sockets::Sockets,
    wire::{Port, Wire},
};

/// Dereferences to its [`Wire`], for `url`, `calls`, `refusals` and `faults`.
#[derive(Clone)]
pub struct Feishu {
    pub sockets: Sockets,
    pub acks: Log<Ack>,
    wire: Wire,
    state: Watched<State>,
    screen: Screen,
}

impl Deref for Feishu {
    type Target = Wire;

    fn deref(&self) -> &Wire {
        &self.wire
    }
}

impl Feishu {
    pub const APP_ID: &str = "cli_a1b2c3d4e5f60718";
    pub const SECRET: &str = "feishuTestSecret0123456789abcdef";
    pub const BOT_NAME: &str = "Goalpost";
    /// The one chat that is not private.
    pub const GROUP: i64 = 300;

    pub async fn start() -> Self {
        let port = Port::bind().await;
        let (wire, state) = (Wire::new("feishu", &port), Watched::new(State::new()));
        let feishu = Self { sockets: Sockets::default(), acks: Log::default(), wire, state, screen: Screen::default() };
        let (rest, opening, hearing) = (feishu.clone(), feishu.clone(), feishu.clone());
        let socket =
            feishu.sockets.route(move |peer| opening.greet(peer), move |peer, frame| hearing.hear(peer, frame));
        let router = feishu.wire.router(move |call| std::future::ready(rest.answer(&call)));
        port.serve(router.route("/ws", socket).layer(map_request(label_token_request)));
        feishu
    }

    /// The channel's table that points here.
    pub fn settings(&self) -> String {
        let [ada, bob, carol] = [ADA, BOB, CAROL].map(|user| format!("\"ou_{}\"", user.id));
        format!(
            "[channels.feishu]\napp_id = \"{}\"\napp_secret = \"{}\"\napi_url = \"{}\"\nallow = [{ada}, {bob}, {carol}]\n\
             admins = [{ada}]\nmessages_per_second = 10000\nchat_messages_per_second = 10000\n",
            Self::APP_ID,
            Self::SECRET,
            self.url,
        )
    }

    pub fn error(status: u16, code: i64, message: &str) -> Canned {
        Canned::new(status, json!({"code": code, "msg": message}))
    }

    /// Opens a topic on a message of `chat`.
    pub fn topic(&self, chat: &Chat, root: &Said) -> Chat {
        self.state.update(|state| state.message(root.id).item["thread_id"] = json!(format!("omt_{}", root.id)));
        Chat::new(self.clone(), &self.screen, Place { topic: Some(root.id), ..chat.place }, chat.user)
    }

    pub fn recall(&self, said: &Said) {
        self.state.update(|state| state.message(said.id).item["deleted"] = json!(true));
    }

    /// The token in use stops working before its time.
    pub fn revoke_token(&self) {
        self.state.update(|state| state.token += 1);
    }

    pub fn revoke_scope(&self, scope: &str) {
        self.state.update(|state| state.scopes.retain(|granted| *granted != scope));
    }

    pub fn drop_callback(&self) {
        self.state.update(|state| state.callbacks.clear());
    }

    /// From the next connection on.
    pub fn ask_for_pings_every(&self, seconds: u64) {
        self.state.update(|state| state.ping_seconds = seconds);
    }

    pub fn answer_pings(&self, answers: bool) {
        self.state.update(|state| state.answers_pings = answers);
    }

    /// Events come in pieces of this size, last piece first.
    pub fn split_events(&self, bytes: usize) {
        self.state.update(|state| state.piece_bytes = bytes);
    }
}

/// The official SDK does not label this body as JSON.
async fn label_token_request(mut request: Request) -> Request {
    if request.uri().path().ends_with("/tenant_access_token/internal") {
        request.headers_mut().entry("content-type").or_insert(HeaderValue::from_static("application/json"));
    }
    request
}
