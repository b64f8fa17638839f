//! What a server's people and moderators do to it: threads, permissions, filters, and adding the bot.

use serde_json::{Value, json};

use super::{
    Discord,
    rest::{Outcome, refusal},
    shapes::{self, id_of},
    state::State,
};
use crate::support::{
    chat::Chat,
    post::{ADA, User},
};

pub const VIEW_AUDIT_LOG: u64 = 1 << 7;
pub const VIEW_CHANNEL: u64 = 1 << 10;
pub const SEND_MESSAGES: u64 = 1 << 11;
pub const SEND_IN_THREADS: u64 = 1 << 38;
/// What the invitation in docs/discord.md asks for.
pub const INVITED_WITH: u64 = 2_252_109_051_432_000;
const FORUM: i64 = 450;

impl Discord {
    /// Refuses any message of the bot's that holds `text`, sent or edited, as the filter of harmful links does.
    pub fn filter_text(&self, text: &str) {
        self.state.update(|state| state.filtered.push(text.to_owned()));
    }

    /// `id` is the thread's `place.chat`.
    pub fn delete_thread(&self, id: i64) {
        self.state.update(|state| {
            let thread = state.channels.remove(&id).expect("the thread exists");
            state.messages.retain(|_, message| id_of(&message["channel_id"]) != id);
            let event = json!({
                "id": thread["id"], "guild_id": thread["guild_id"], "parent_id": thread["parent_id"], "type": thread["type"],
            });
            state.dispatch("THREAD_DELETE", event);
        });
    }

    pub fn lock_thread(&self, thread: &Chat) {
        self.change_channel(thread, |thread| thread["thread_metadata"]["locked"] = json!(true));
    }

    pub fn archive_thread(&self, thread: &Chat) {
        let moment = self.state.update(State::next_moment);
        self.change_channel(thread, |thread| {
            thread["thread_metadata"]["archived"] = json!(true);
            thread["thread_metadata"]["archive_timestamp"] = json!(moment);
        });
    }

    /// A thread under `parent` that only its members see.
    pub fn private_thread(&self, parent: &Chat, id: i64) -> Chat {
        let thread = self.thread(parent, id);
        self.change_channel(&thread, |thread| thread["type"] = json!(12));
        thread
    }

    /// A post of Ada's in the server's forum: a thread whose first message has its id.
    pub fn forum_post(&self, title: &str, text: &str) -> Chat {
        let mut forum = shapes::text_channel(FORUM);
        forum["type"] = json!(15);
        self.open(forum, ADA);
        let id = self.state.update(State::new_id);
        let thread = self.open(shapes::thread(id, FORUM, title, ADA.id), ADA);
        self.state.update(|state| {
            state.channels.get_mut(&FORUM).unwrap()["last_message_id"] = json!(id.to_string());
            state.publish(&shapes::message(id, id, shapes::user(ADA), text));
        });
        thread
    }

    /// Takes permissions from the bot's role in a channel and its threads.
    pub fn deny(&self, chat: &Chat, permissions: u64) {
        self.state.update(|state| state.denied.insert(chat.place.chat, permissions));
    }

    /// Adds the bot to the server anew. With an `adder`, it may read the audit log, which names them.
    pub fn add_bot(&self, adder: Option<User>) {
        self.state.update(|state| (state.joined_at, state.adder) = (Some(state.next_moment()), adder));
        self.announce_guild();
    }

    /// Describes the server to the bot again, as after an outage.
    pub fn announce_guild(&self) {
        self.dispatch("GUILD_CREATE", self.state.read(shapes::guild));
    }

    /// Makes the server unavailable, to new sessions too.
    pub fn begin_outage(&self) {
        self.state.update(|state| state.is_guild_away = true);
        self.dispatch("GUILD_DELETE", json!({"id": Self::GUILD.to_string(), "unavailable": true}));
    }

    pub fn end_outage(&self) {
        self.state.update(|state| state.is_guild_away = false);
        self.announce_guild();
    }

    /// No event tells the bot of what happens while `meanwhile` runs.
    pub fn unheard(&self, meanwhile: impl FnOnce()) {
        self.state.update(|state| state.is_muted = true);
        meanwhile();
        self.state.update(|state| state.is_muted = false);
    }

    fn change_channel(&self, chat: &Chat, change: impl FnOnce(&mut Value)) {
        self.state.update(|state| change(state.channels.get_mut(&chat.place.chat).unwrap()));
    }
}

impl State {
    /// The bot's permissions in a channel of the server. A thread has its parent's.
    pub fn permissions(&self, channel: i64) -> u64 {
        let parent = self.channels.get(&channel).map(|found| id_of(&found["parent_id"]));
        let denied = self.denied.get(&channel).or(parent.and_then(|parent| self.denied.get(&parent)));
        INVITED_WITH & !denied.copied().unwrap_or_default()
    }

    pub fn audit_log(&self) -> Outcome {
        let adder = self.adder.ok_or_else(|| refusal(403, 50013, "Missing Permissions"))?;
        let entry = json!({
            "id": "1", "action_type": 28, "user_id": adder.id.to_string(), "target_id": Discord::BOT_ID.to_string(),
        });
        Ok(json!({"audit_log_entries": [entry], "users": [shapes::user(adder)]}))
    }

    /// Whether the bot may see the channel, and post there if that is what it asks.
    pub fn check_access(&self, channel: &Value, is_posting: bool) -> Outcome<()> {
        if channel["guild_id"].is_null() {
            return Ok(());
        }
        let (held, thread) = (self.permissions(id_of(&channel["id"])), &channel["thread_metadata"]);
        let sending = if thread.is_null() { SEND_MESSAGES } else { SEND_IN_THREADS };
        match is_posting {
            _ if held & VIEW_CHANNEL == 0 => Err(refusal(403, 50001, "Missing Access")),
            true if held & sending == 0 => Err(refusal(403, 50013, "Missing Permissions")),
            true if thread["locked"] == true => Err(refusal(403, 160005, "Thread is locked")),
            true if channel["type"] == 15 => Err(refusal(400, 50008, "Cannot send messages in a non-text channel")),
            _ => Ok(()),
        }
    }

    pub fn check_filter(&self, body: &Value) -> Outcome<()> {
        let content = body["content"].as_str().unwrap_or_default();
        if self.filtered.iter().any(|text| content.contains(text.as_str())) {
            return Err(refusal(400, 240000, "Message blocked by harmful links filter"));
        }
        Ok(())
    }
}
