//! What users do, as Telegram's updates.

use serde_json::{Value, json};

use super::{
    Telegram,
    state::{State, now, utf16_length},
};
use crate::support::{
    chat::Platform,
    post::{Media, Post, Said, User},
    screen::Place,
};

pub fn user_json(user: User) -> Value {
    json!({
        "id": user.id, "is_bot": user.is_bot, "first_name": user.name, "username": user.username(),
        "language_code": user.language,
    })
}

pub fn bot_json() -> Value {
    json!({"id": Telegram::BOT_ID, "is_bot": true, "first_name": "Goalpost", "username": Telegram::USERNAME})
}

impl Platform for Telegram {
    fn post(&self, place: Place, user: User, post: &Post) -> Said {
        self.state.update(|state| {
            let album = format!("album{}", state.last_update);
            let mut events = Vec::new();
            for position in 0..post.media.len().max(1) {
                let mut message = state.new_message(place, user_json(user));
                message["date"] = json!(post.date().timestamp());
                if position == 0 {
                    write_text(&mut message, post);
                }
                if let Some(media) = post.media.get(position) {
                    attach(state, &mut message, media, post);
                }
                if post.media.len() > 1 {
                    message["media_group_id"] = json!(album);
                }
                if let Some(author) = post.forwarded_from {
                    message["forward_origin"] =
                        json!({"type": "user", "date": now(), "sender_user": user_json(author)});
                }
                link_reply(state, &mut message, place, post);
                post.apply_fields(&mut message);
                state.keep(&message);
                events.push(state.queue(json!({"message": message})));
            }
            Said { id: events[0]["message"]["message_id"].as_i64().unwrap(), events }
        })
    }

    fn edit(&self, said: &Said, text: &str) {
        let mut message = said.events[0]["message"].clone();
        message.as_object_mut().unwrap().remove("entities");
        write_text(&mut message, &Post::text(text));
        message["edit_date"] = json!(now());
        self.raw_update(json!({"edited_message": message}));
    }

    /// Old ids come back only to a poll whose offset is not past them: one that is waiting now, or the first after a
    /// restart.
    fn redeliver(&self, said: &Said) {
        self.state.update(|state| state.updates.extend(said.events.iter().cloned()));
    }

    fn press(&self, place: Place, user: User, message: i64, data: &str) -> Said {
        self.state.update(|state| {
            state.press_count += 1;
            let id = state.press_count;
            state.presses.insert(id.to_string(), place);
            let room = state.room(place.chat);
            let deleted = json!({"message_id": message, "date": 0, "chat": room.chat});
            let message = room.messages.get(&message).cloned().unwrap_or(deleted);
            let query = json!({
                "id": id.to_string(), "from": user_json(user), "message": message,
                "chat_instance": place.chat.to_string(), "data": data,
            });
            Said { id, events: vec![state.queue(json!({"callback_query": query}))] }
        })
    }

    fn pin(&self, place: Place, user: User, message: i64) {
        self.state.update(|state| {
            let message = state.room(place.chat).messages[&message].clone();
            self.pin_as(state, user_json(user), message);
        });
    }
}

fn write_text(message: &mut Value, post: &Post) {
    let text = if post.mentions_bot { format!("@{} {}", Telegram::USERNAME, post.text) } else { post.text.clone() };
    let (text_field, entities_field) =
        if post.media.is_empty() { ("text", "entities") } else { ("caption", "caption_entities") };
    if !text.is_empty() {
        message[text_field] = json!(text);
    }
    let entities = entities(&text);
    if !entities.is_empty() {
        message[entities_field] = Value::Array(entities);
    }
}

/// The commands and mentions that Telegram would mark in `text`.
fn entities(text: &str) -> Vec<Value> {
    let mut entities = Vec::new();
    let mut offset = 0;
    for word in text.split_inclusive(char::is_whitespace) {
        let kind = match word.chars().next() {
            Some('/') => Some("bot_command"),
            Some('@') => Some("mention"),
            _ => None,
        };
        let length =
            1 + word.chars().skip(1).take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '@')).count();
        if kind.is_some() && length > 1 && !word[length..].starts_with('/') {
            entities.push(json!({"type": kind, "offset": offset, "length": length}));
        }
        offset += utf16_length(word);
    }
    entities
}

fn link_reply(state: &mut State, message: &mut Value, place: Place, post: &Post) {
    let room = state.room(place.chat);
    if let Some(id) = post.reply_to.or(place.topic.filter(|topic| room.posts.contains(topic))) {
        let mut quoted = room.messages.get(&id).expect("the message replied to is in this chat").clone();
        quoted.as_object_mut().unwrap().remove("reply_to_message");
        let thread = quoted["message_thread_id"].as_i64().unwrap_or(id);
        message["reply_to_message"] = quoted;
        // In a supergroup a plain reply has a thread id too, though it is in no topic.
        if place.topic.is_none() && room.chat["type"] == "supergroup" {
            message["message_thread_id"] = json!(thread);
        }
    } else if let Some(topic) = place.topic {
        // Every other message in a topic comes as a reply to the topic's creation.
        message["reply_to_message"] = json!({
            "message_id": topic, "message_thread_id": topic, "is_topic_message": true, "date": now(),
            "chat": room.chat, "from": message["from"], "forum_topic_created": {"name": "Topic", "icon_color": 7322096},
        });
    }
}

pub fn attach(state: &mut State, message: &mut Value, media: &Media, post: &Post) {
    match media {
        Media::Photo(file) => {
            let thumbnail = sized(state.store_file("photos", "jpg", b"thumbnail", 9), 90);
            let full = sized(state.store_file("photos", "jpg", &file.bytes, post.size_of(file)), 1280);
            message["photo"] = json!([thumbnail, full]);
        }
        Media::Document(file) => {
            let mut document = state.store_file("documents", "bin", &file.bytes, post.size_of(file));
            document["file_name"] = json!(file.name);
            document["mime_type"] = json!(mime_guess::from_path(&file.name).first_or_octet_stream().to_string());
            message["document"] = document;
        }
        Media::Voice(file) => {
            let mut voice = state.store_file("voice", "oga", &file.bytes, post.size_of(file));
            voice["duration"] = json!(4);
            voice["mime_type"] = json!("audio/ogg");
            message["voice"] = voice;
        }
        Media::Sticker => {
            let mut sticker = sized(state.store_file("stickers", "webp", b"sticker", 7), 512);
            sticker["type"] = json!("regular");
            sticker["is_animated"] = json!(false);
            sticker["is_video"] = json!(false);
            sticker["emoji"] = json!("🦊");
            message["sticker"] = sticker;
        }
    }
}

fn sized(mut picture: Value, side: u32) -> Value {
    picture["width"] = json!(side);
    picture["height"] = json!(side);
    picture
}
