//! What the Telegram stand-in remembers.

use std::{collections::HashMap, path::PathBuf};

use serde_json::{Value, json};

use crate::support::screen::Place;

#[derive(Default)]
pub struct State {
    /// Not yet confirmed, oldest first.
    pub updates: Vec<Value>,
    pub last_update: i64,
    /// The kinds of update that the bot asked for; empty for all.
    pub allowed_updates: Vec<String>,
    /// Counts polls, so that a waiting one can tell that another has replaced it.
    pub polls: u64,
    /// The URL and the secret.
    pub webhook: Option<(String, String)>,
    pub rooms: HashMap<i64, Room>,
    pub files: Vec<StoredFile>,
    /// Where each button press that awaits its answer was made.
    pub presses: HashMap<String, Place>,
    pub press_count: i64,
    pub privacy_mode: bool,
    pub local_folder: Option<PathBuf>,
}

#[derive(Default)]
pub struct Room {
    pub chat: Value,
    pub topics: Vec<i64>,
    pub closed_topics: Vec<i64>,
    pub deleted_topics: Vec<i64>,
    /// The copies of a channel's posts, under which there are comments.
    pub posts: Vec<i64>,
    pub messages: HashMap<i64, Value>,
    /// Message ids count within a chat, so two chats share them.
    pub last_message: i64,
    pub blocked: bool,
    pub denies_pins: bool,
    pub migrated_to: Option<i64>,
}

pub struct StoredFile {
    pub id: String,
    pub path: String,
    pub size: u64,
    pub bytes: Vec<u8>,
}

impl State {
    pub fn room(&mut self, chat: i64) -> &mut Room {
        self.rooms.entry(chat).or_default()
    }

    pub fn queue(&mut self, mut update: Value) -> Value {
        self.last_update += 1;
        let wanted = self.allowed_updates.is_empty() || self.allowed_updates.iter().any(|kind| !update[kind].is_null());
        update["update_id"] = json!(self.last_update);
        if wanted {
            self.updates.push(update.clone());
        }
        update
    }

    /// A message with the next id and no content yet.
    pub fn new_message(&mut self, place: Place, from: Value) -> Value {
        let room = self.room(place.chat);
        room.last_message += 1;
        // Above the ids that tests give to topics, which are message ids too.
        let id = 1000 + room.last_message;
        let mut message = json!({"message_id": id, "date": now(), "chat": room.chat, "from": from});
        if let Some(topic) = place.topic {
            message["message_thread_id"] = json!(topic);
            if !room.posts.contains(&topic) {
                message["is_topic_message"] = json!(true);
            }
        }
        message
    }

    pub fn place_of(&self, message: &Value) -> Place {
        self.rooms[&message["chat"]["id"].as_i64().unwrap()].place_of(message)
    }

    pub fn keep(&mut self, message: &Value) {
        let room = self.room(message["chat"]["id"].as_i64().unwrap());
        room.messages.insert(message["message_id"].as_i64().unwrap(), message.clone());
    }

    /// Stores a file, and gives the fields that every kind of media has.
    pub fn store_file(&mut self, folder: &str, extension: &str, bytes: &[u8], size: u64) -> Value {
        let id = format!("file_{}", self.files.len());
        let media = json!({"file_id": id, "file_unique_id": format!("unique_{id}"), "file_size": size});
        let path = format!("{folder}/{id}.{extension}");
        self.files.push(StoredFile { id, path, size, bytes: bytes.to_vec() });
        media
    }
}

pub fn now() -> i64 {
    chrono::Utc::now().timestamp()
}

pub fn utf16_length(text: &str) -> usize {
    text.encode_utf16().count()
}
