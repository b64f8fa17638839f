//! A strict stand-in for Discord's REST API and gateway. The bot is in one server.

mod contract;
mod gateway;
mod interactions;
mod messages;
mod pins;
mod rest;
mod server;
mod shapes;
mod state;
mod users;

use std::ops::Deref;

use axum::{extract::WebSocketUpgrade, routing::get};
use serde_json::Value;

pub use self::server::{SEND_IN_THREADS, SEND_MESSAGES, VIEW_CHANNEL};
use self::state::State;
use super::{
    chat::Chat,
    log::{Log, Watched, in_time},
    post::{ADA, Said, User, channel_settings},
    screen::{Place, Screen},
    wire::{Port, Wire},
};

/// Dereferences to its [`Wire`], for `url`, `calls`, `refusals` and `faults`.
#[derive(Clone)]
pub struct Discord {
    /// What the bot has sent over the gateway: `op` 1 is a heartbeat, 2 an IDENTIFY and 6 a RESUME.
    pub frames: Log<Value>,
    /// The channel's name in the settings.
    name: &'static str,
    token: &'static str,
    wire: Wire,
    state: Watched<State>,
    screen: Screen,
}

impl Deref for Discord {
    type Target = Wire;

    fn deref(&self) -> &Wire {
        &self.wire
    }
}

impl Discord {
    pub const TOKEN: &str = "MTAw.GtestX.test-discord-token-0123456789abcdef";
    /// The bot user's id, and its application's.
    pub const BOT_ID: i64 = 100;
    /// The role that Discord manages for the bot.
    pub const BOT_ROLE: i64 = 5550;
    pub const GUILD: i64 = 300;
    /// A text channel that exists from the start.
    pub const CHANNEL: i64 = 400;

    pub async fn start() -> Self {
        Self::start_as("discord", Self::TOKEN).await
    }

    /// Another bot, with a token of its own, for the channel `name`.
    pub async fn second(name: &'static str) -> Self {
        Self::start_as(name, "MTAx.GtestY.second-discord-token-9876543210zyxw").await
    }

    async fn start_as(name: &'static str, token: &'static str) -> Self {
        let port = Port::bind().await;
        let wire = Wire::new("discord", &port);
        let discord =
            Self { frames: Log::default(), name, token, wire, state: Watched::default(), screen: Screen::default() };
        discord.channel(Self::CHANNEL);
        discord.advertise(&discord.url);
        let (rest, gateway) = (discord.clone(), discord.clone());
        let socket = get(move |upgrade: WebSocketUpgrade| {
            let gateway = gateway.clone();
            async move { upgrade.on_upgrade(move |socket| gateway.converse(socket)) }
        });
        port.serve(discord.wire.router(move |call| std::future::ready(rest.answer(&call))).route("/", socket));
        discord
    }

    /// The channel's table that points here.
    pub fn settings(&self) -> String {
        channel_settings(self.name, "discord", &format!("token = \"{}\"", self.token), &self.url)
    }

    /// The `http://` address to give out in gateway and attachment URLs, such as a name that only a proxy knows.
    pub fn advertise(&self, url: &str) {
        self.state.update(|state| state.public_url = url.to_owned());
    }

    /// A user's direct messages.
    pub fn private(&self, user: User) -> Chat {
        self.open(shapes::direct_channel(user), user)
    }

    /// A text channel of the server, with Ada at the keyboard.
    pub fn channel(&self, id: i64) -> Chat {
        self.open(shapes::text_channel(id), ADA)
    }

    /// A thread that a user has made under `parent`. With the id of a message, it is the thread on that message.
    pub fn thread(&self, parent: &Chat, id: i64) -> Chat {
        let thread = shapes::thread(id, parent.place.chat, "thread", parent.user.id);
        self.dispatch("THREAD_CREATE", thread.clone());
        self.open(thread, parent.user)
    }

    /// Waits for the bot to open a thread on a message.
    pub async fn thread_on(&self, said: &Said) -> Chat {
        let opened = self.state.until(|state| state.channels.contains_key(&said.id).then_some(()));
        in_time(opened, || format!("a thread on message {}", said.id)).await;
        Chat::new(self.clone(), &self.screen, Place::chat(said.id), ADA)
    }

    pub fn give_role(&self, user: User, role: i64) {
        self.state.update(|state| state.roles.entry(user.id).or_default().push(role.to_string()));
    }

    /// Refuses the bot's sends to the chat, as closed DMs or a missing permission do.
    pub fn set_blocked(&self, chat: &Chat, blocked: bool) {
        self.state.update(|state| state.blocked.insert(chat.place.chat, blocked));
    }

    /// Whether the bot has the Pin Messages permission in the chat and its threads. It does at first.
    pub fn set_may_pin(&self, chat: &Chat, may_pin: bool) {
        self.state.update(|state| state.may_pin.insert(chat.place.chat, may_pin));
    }

    /// Waits for the slash commands to be registered, and gives them.
    pub async fn commands(&self) -> Vec<Value> {
        in_time(self.state.until(|state| state.commands.clone()), || "the slash commands".to_owned()).await
    }

    /// Waits until the bot has a session on an open socket. What users send while it has none is not replayed.
    pub async fn connected(&self) {
        let live = self.state.until(|state| state.live_socket.map(drop));
        in_time(live, || format!("a gateway session; the bot sent {:?}", self.frames.all())).await;
    }

    /// Sends any gateway event.
    pub fn dispatch(&self, event: &str, data: Value) {
        self.state.update(|state| state.dispatch(event, data));
    }

    /// Closes the socket with `code`; 1006 drops it with no close frame. Events wait for a RESUME.
    pub fn close(&self, code: u16) {
        self.state.update(|state| state.closing = state.live_socket.take().map(|socket| (socket, code)));
    }

    /// Makes the next RESUME fail with an invalid session. Events are lost until the bot identifies.
    pub fn forget_session(&self) {
        self.state.update(|state| state.session = None);
    }

    /// Closes the socket with this code at each IDENTIFY, or stops doing so. With 4014 the application's flags also
    /// lack the Message Content intent.
    pub fn refuse_identify(&self, code: Option<u16>) {
        self.state.update(|state| state.identify_refusal = code);
    }

    /// For connections from now on.
    pub fn set_heartbeat(&self, milliseconds: u64) {
        self.state.update(|state| state.heartbeat_ms = Some(milliseconds));
    }

    /// Closes the socket with this code at each RESUME, or stops doing so.
    pub fn refuse_resume(&self, code: Option<u16>) {
        self.state.update(|state| state.resume_refusal = code);
    }

    /// Lets the time of every interaction so far run out: the 3 seconds to acknowledge, and the token's 15 minutes.
    pub fn expire_interactions(&self) {
        self.state.update(|state| state.interactions.clear());
    }

    /// A chat that is open already stays as it is.
    fn open(&self, channel: Value, user: User) -> Chat {
        let id = shapes::id_of(&channel["id"]);
        self.state.update(|state| {
            state.channels.entry(id).or_insert(channel);
        });
        Chat::new(self.clone(), &self.screen, Place::chat(id), user)
    }
}
