//! Where a message is: in a forum's topic, among the comments under a channel's post, or in the chat itself.

use serde_json::{Value, json};

use super::{
    Telegram,
    methods::{Outcome, bad_request, require},
    state::{Room, now},
    users::user_json,
};
use crate::support::{chat::Chat, post::User, screen::Place};

/// The account under which Telegram copies a channel's posts.
const SERVICE: User = User::new(777_000, "Telegram");

impl Telegram {
    /// Has the channel "News" post `text`, which is copied into its discussion group. Gives the comments under it,
    /// whose `place.topic` is the copy's id. Unless `is_seen`, the bot gets no update, as in privacy mode.
    pub fn channel_post(&self, group: &Chat, text: &str, is_seen: bool) -> Chat {
        let channel = json!({"id": -1_005_500, "type": "channel", "title": "News"});
        let topic = self.state.update(|state| {
            let mut post = state.new_message(group.place, user_json(SERVICE));
            post["forward_origin"] = json!({"type": "channel", "date": now(), "chat": channel, "message_id": 5});
            post["sender_chat"] = channel;
            post["is_automatic_forward"] = json!(true);
            post["text"] = json!(text);
            let id = post["message_id"].as_i64();
            state.room(group.place.chat).posts.extend(id);
            state.keep(&post);
            if is_seen {
                state.queue(json!({"message": post}));
            }
            id
        });
        Chat::new(self.clone(), &self.screen, Place { topic, ..group.place }, group.user)
    }

    /// As a person would. Bots are not told.
    pub fn delete_message(&self, chat: &Chat, id: i64) {
        self.state.update(|state| state.room(chat.place.chat).messages.remove(&id)).unwrap();
    }

    pub fn close_topic(&self, topic: &Chat) {
        self.state.update(|state| state.room(topic.place.chat).closed_topics.extend(topic.place.topic));
    }

    pub fn delete_topic(&self, topic: &Chat) {
        self.state.update(|state| {
            let (room, id) = (state.room(topic.place.chat), topic.place.topic.unwrap());
            room.deleted_topics.push(id);
            room.messages.retain(|_, message| message["message_thread_id"] != id);
        });
    }
}

impl Room {
    pub fn place_of(&self, message: &Value) -> Place {
        let is_topic = message["is_topic_message"] == true;
        let thread = message["message_thread_id"].as_i64();
        let topic = thread.filter(|id| if is_topic { *id != 1 } else { self.posts.contains(id) });
        Place { chat: self.chat["id"].as_i64().unwrap(), topic }
    }

    /// Where a send lands. Outside forums its thread id is ignored, and without one it follows what it replies to.
    pub fn destination(&self, thread: Option<i64>, reply_to: Option<i64>) -> Outcome<Place> {
        let named = thread.filter(|_| self.chat["is_forum"] == true || self.chat["type"] == "private");
        let exists = |topic: i64| topic != 1 && self.topics.contains(&topic) && !self.deleted_topics.contains(&topic);
        require(named.is_none_or(exists), "message thread not found")?;
        let followed =
            |id: i64| if self.posts.contains(&id) { Some(id) } else { self.place_of(&self.messages[&id]).topic };
        let topic = named.or_else(|| reply_to.and_then(followed));
        if topic.is_some_and(|topic| self.closed_topics.contains(&topic)) {
            return Err(bad_request("TOPIC_CLOSED"));
        }
        Ok(Place { chat: self.chat["id"].as_i64().unwrap(), topic })
    }
}
