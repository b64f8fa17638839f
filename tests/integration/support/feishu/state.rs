//! What the platform remembers.

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::Utc;
use serde_json::{Value, json};

use super::socket::Delivery;
use crate::support::{call::File, screen::Place, sockets::Peer};

pub const DISCUSSION: &str = "im:message.group_msg";

#[derive(Default)]
pub struct State {
    last_id: i64,
    pub messages: BTreeMap<i64, Stored>,
    /// The ids of each place's messages, oldest first.
    pub ids: HashMap<Place, Vec<i64>>,
    pub files: HashMap<String, File>,
    /// The message that each `uuid` has posted.
    pub uuids: HashMap<String, i64>,
    pub names: HashMap<i64, &'static str>,
    pub blocked: HashSet<i64>,
    /// Numbers the one token that works.
    pub token: usize,
    pub scopes: Vec<&'static str>,
    pub callbacks: Vec<&'static str>,
    /// The queries of the socket addresses that are given out and unused.
    pub addresses: HashSet<String>,
    pub peer: Option<Peer>,
    pub unconfirmed: Vec<Delivery>,
    /// Until the next connection, events are lost.
    pub has_given_up: bool,
    pub ping_seconds: u64,
    pub answers_pings: bool,
    pub piece_bytes: usize,
}

pub struct Stored {
    pub place: Place,
    /// As the API gives it.
    pub item: Value,
}

impl State {
    pub fn new() -> Self {
        // The page's list must be all that the bot needs.
        let page = include_str!("../../../../docs/feishu.md");
        let list = page.split("\"tenant\": [").nth(1).unwrap().split(']').next().unwrap();
        let (scopes, callbacks) = (list.split('"').skip(1).step_by(2).collect(), vec!["card.action.trigger"]);
        Self { scopes, callbacks, ping_seconds: 120, answers_pings: true, piece_bytes: usize::MAX, ..Self::default() }
    }

    pub fn next_id(&mut self) -> i64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn message(&mut self, id: i64) -> &mut Stored {
        self.messages.get_mut(&id).unwrap()
    }

    pub fn keep_message(&mut self, place: Place, sender: Value, kind: &str, content: &str, parent: Option<i64>) -> i64 {
        let id = self.next_id();
        let mut item = json!({
            "message_id": format!("om_{id}"), "chat_id": format!("oc_{}", place.chat), "msg_type": kind,
            "create_time": Utc::now().timestamp_millis().to_string(), "deleted": false, "sender": sender,
            "body": {"content": content},
        });
        if let Some(parent) = place.topic.or(parent) {
            item["parent_id"] = json!(format!("om_{parent}"));
            item["root_id"] = json!(format!("om_{parent}"));
        }
        if let Some(root) = place.topic {
            item["thread_id"] = json!(format!("omt_{root}"));
        }
        self.messages.insert(id, Stored { place, item });
        self.ids.entry(place).or_default().push(id);
        id
    }

    pub fn keep_file(&mut self, prefix: &str, file: &File) -> String {
        let key = format!("{prefix}_v3_{}", self.next_id());
        self.files.insert(key.clone(), file.clone());
        key
    }

    pub fn token(&self) -> String {
        format!("t-g104tenantToken{}", self.token)
    }
}

/// The number in an id with this prefix.
pub fn number(prefix: &str, id: &str) -> Option<i64> {
    id.strip_prefix(prefix)?.parse().ok()
}
