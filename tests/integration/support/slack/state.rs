//! What the workspace holds, and how it spells its ids.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use chrono::Utc;
use serde_json::{Value, json};

use super::socket::Unconfirmed;
use crate::support::{call::File, post::User, screen::Place, sockets::Peer};

#[derive(Default)]
pub struct State {
    last_id: i64,
    /// Those that the bot is in.
    pub chats: BTreeSet<i64>,
    pub users: HashMap<i64, User>,
    pub messages: BTreeMap<i64, (Place, Value)>,
    /// The ids of each place's messages, deleted ones too.
    recorded: HashMap<Place, BTreeSet<i64>>,
    pub files: HashMap<String, File>,
    /// Each file that was announced, with its length and whether its bytes have come.
    pub uploads: HashMap<String, (usize, bool)>,
    pub withheld: Vec<&'static str>,
    pub tickets: HashSet<String>,
    pub peer: Option<Peer>,
    /// The next connection comes after the last retry of all that is owed.
    pub is_dropping_events: bool,
    pub unconfirmed: BTreeMap<i64, Unconfirmed>,
}

impl State {
    /// The time in microseconds, which is a message's id.
    pub fn new_id(&mut self) -> i64 {
        self.last_id = Utc::now().timestamp_micros().max(self.last_id + 1);
        self.last_id
    }

    /// Adds a message to its chat, and gives it as the history has it.
    pub fn record(&mut self, place: Place, id: i64, mut message: Value) -> Value {
        message["type"] = json!("message");
        message["ts"] = json!(ts(id));
        if let Some((root, (_, parent))) = place.topic.and_then(|root| Some((root, self.messages.get_mut(&root)?))) {
            parent["thread_ts"] = json!(ts(root));
            parent["latest_reply"] = json!(ts(id));
            message["thread_ts"] = json!(ts(root));
            message["parent_user_id"] = parent["user"].clone();
        }
        self.messages.insert(id, (place, message.clone()));
        self.recorded.entry(place).or_default().insert(id);
        message
    }

    /// Oldest first.
    pub fn ids_in(&self, place: Place) -> impl Iterator<Item = i64> {
        self.recorded.get(&place).into_iter().flatten().copied().filter(move |id| self.messages.contains_key(id))
    }
}

pub fn ts(id: i64) -> String {
    format!("{}.{:06}", id / 1_000_000, id % 1_000_000)
}

pub fn is_direct(chat: i64) -> bool {
    chat >= 1000
}

pub fn chat_id(chat: i64) -> String {
    format!("{}{chat}", if is_direct(chat) { 'D' } else { 'C' })
}

pub fn user_id(user: User) -> String {
    format!("U{}", user.id)
}

/// The number in an id or a timestamp.
pub fn number(id: &str) -> Option<i64> {
    id.trim_start_matches(['C', 'D', 'U']).replace('.', "").parse().ok()
}

/// A message of the history, as its event.
pub fn as_event(chat: i64, mut message: Value) -> Value {
    message["channel"] = json!(chat_id(chat));
    message["channel_type"] = json!(if is_direct(chat) { "im" } else { "channel" });
    message["event_ts"] = message["ts"].clone();
    message
}
