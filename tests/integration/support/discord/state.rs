//! What the Discord stand-in remembers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value, json};

use super::shapes::{self, id_of};
use crate::support::{call::File, post::User};

const DISCORD_EPOCH_MS: i64 = 1_420_070_400_000;

#[derive(Default)]
pub struct State {
    pub public_url: String,
    pub channels: BTreeMap<i64, Value>,
    pub blocked: HashMap<i64, bool>,
    /// By channel. Where it is not stated, a thread goes by its parent, and a channel allows it.
    pub may_pin: HashMap<i64, bool>,
    /// By channel, the permissions that the bot's role lacks there.
    pub denied: HashMap<i64, u64>,
    /// Texts that no message of the bot's may hold.
    pub filtered: Vec<String>,
    /// When the bot was added to the server, if not long ago.
    pub joined_at: Option<String>,
    pub adder: Option<User>,
    /// No events are dispatched.
    pub is_muted: bool,
    /// The server is in an outage: it is not described, and its messages are not announced.
    pub is_guild_away: bool,
    /// Everyone's messages, as REST gives them.
    pub messages: BTreeMap<i64, Value>,
    pub nonces: HashMap<String, Value>,
    pub files: HashMap<i64, Vec<u8>>,
    pub roles: HashMap<i64, Vec<String>>,
    pub commands: Option<Vec<Value>>,
    /// By token.
    pub interactions: HashMap<String, Interaction>,
    pub session: Option<Session>,
    pub live_socket: Option<i64>,
    /// A socket to close, and the code.
    pub closing: Option<(i64, u16)>,
    pub identify_refusal: Option<u16>,
    pub resume_refusal: Option<u16>,
    pub heartbeat_ms: Option<u64>,
    /// The ids of each channel's messages, deleted ones too.
    published: HashMap<i64, BTreeSet<i64>>,
    last_id: i64,
}

pub struct Session {
    pub id: String,
    /// Every frame dispatched; the sequence number of each is its position plus one.
    pub frames: Vec<Value>,
}

#[derive(Clone, Copy, Default)]
pub struct Interaction {
    pub channel: i64,
    pub acknowledged: bool,
    /// The flags of a deferred response, which the message that completes it inherits.
    pub deferred_flags: Option<i64>,
    /// The message that `@original` names; before the acknowledgement, the one whose button was pressed.
    pub original: Option<i64>,
}

impl State {
    /// A snowflake: it holds the time, and only grows.
    pub fn new_id(&mut self) -> i64 {
        self.last_id = ((chrono::Utc::now().timestamp_millis() - DISCORD_EPOCH_MS) << 22).max(self.last_id + 1);
        self.last_id
    }

    /// A timestamp that is later than every id so far, and no later than any to come.
    pub fn next_moment(&mut self) -> String {
        let millis = (self.new_id() >> 22) + 1;
        self.last_id = millis << 22;
        chrono::DateTime::from_timestamp_millis(millis + DISCORD_EPOCH_MS).unwrap().to_rfc3339()
    }

    pub fn dispatch(&mut self, event: &str, data: Value) {
        if let Some(session) = self.session.as_mut().filter(|_| !self.is_muted) {
            let sequence = session.frames.len() + 1;
            session.frames.push(json!({"op": 0, "s": sequence, "t": event, "d": data}));
        }
    }

    pub fn guild_of(&self, channel: i64) -> Option<Value> {
        self.channels.get(&channel)?.get("guild_id").cloned()
    }

    pub fn member(&self, user: &Value) -> Value {
        shapes::member(user.clone(), &self.roles.get(&id_of(&user["id"])).cloned().unwrap_or_default())
    }

    /// Oldest first.
    pub fn messages_in(&self, channel: i64) -> impl DoubleEndedIterator<Item = (&i64, &Value)> {
        self.published.get(&channel).into_iter().flatten().filter_map(move |id| self.messages.get_key_value(id))
    }

    /// Stores a message and announces it. Only the event, which is returned, names the server and the author's roles.
    pub fn publish(&mut self, message: &Value) -> Value {
        let (id, channel) = (id_of(&message["id"]), id_of(&message["channel_id"]));
        self.messages.insert(id, message.clone());
        self.published.entry(channel).or_default().insert(id);
        if let Some(channel) = self.channels.get_mut(&channel) {
            channel["last_message_id"] = message["id"].clone();
        }
        let mut event = message.clone();
        if let Some(guild) = self.guild_of(channel) {
            event["guild_id"] = guild;
            event["member"] = self.member(&message["author"]);
            event["member"].as_object_mut().unwrap().remove("user");
        }
        if !self.is_guild_away || event["guild_id"].is_null() {
            self.dispatch("MESSAGE_CREATE", event.clone());
        }
        event
    }

    pub fn attachment(&mut self, file: &File, size: u64) -> Value {
        let id = self.new_id();
        self.files.insert(id, file.bytes.clone());
        let url = format!("{}/attachments/{id}/file", self.public_url);
        json!({
            "id": id.to_string(), "filename": file.name, "content_type": file.mime, "size": size,
            "url": url, "proxy_url": url,
        })
    }

    pub fn gateway_url(&self) -> String {
        self.public_url.replacen("http", "ws", 1)
    }
}
