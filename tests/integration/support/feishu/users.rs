//! What users do, as stored messages and events.

use serde_json::{Value, json};

use super::{
    Feishu,
    state::{DISCUSSION, State},
};
use crate::support::{
    chat::{Chat, Platform},
    post::{Media, Post, Said, User},
    screen::Place,
};

impl Feishu {
    /// Sends a chat's history as one merged forward.
    pub fn forward(&self, chat: &Chat, talk: &[(User, &str)]) {
        self.state.update(|state| {
            let id = state.keep_message(chat.place, sender(chat.user), "merge_forward", "Merged and Forwarded", None);
            for &(author, text) in talk {
                let content = json!({"text": text}).to_string();
                let part = state.keep_message(Place::default(), sender(author), "text", &content, None);
                state.message(part).item["upper_message_id"] = json!(format!("om_{id}"));
            }
            let event = received(state, id);
            state.deliver(event, None);
        });
    }

    pub fn emit(&self, kind: &str, event: &Value) {
        self.state.update(|state| state.deliver(envelope(kind, event), None));
    }
}

impl Platform for Feishu {
    fn post(&self, place: Place, user: User, post: &Post) -> Said {
        self.state.update(|state| {
            state.names.insert(user.id, user.name);
            let (kind, content) = content(state, post);
            let id = state.keep_message(place, sender(user), kind, &content.to_string(), post.reply_to);
            let item = &mut state.message(id).item;
            item["create_time"] = json!(post.date().timestamp_millis().to_string());
            if post.mentions_bot {
                let bot = json!({"key": "@_user_1", "id": "ou_bot", "id_type": "open_id", "name": Self::BOT_NAME});
                item["mentions"] = json!([bot]);
            }
            let mut event = received(state, id);
            post.apply_fields(&mut event["event"]["message"]);
            if place.chat != Self::GROUP || post.mentions_bot || state.scopes.contains(&DISCUSSION) {
                state.deliver(event.clone(), None);
            }
            Said { id, events: vec![event] }
        })
    }

    fn redeliver(&self, said: &Said) {
        self.state.update(|state| said.events.iter().for_each(|event| state.deliver(event.clone(), None)));
    }

    fn press(&self, place: Place, user: User, message: i64, data: &str) -> Said {
        let value = serde_json::from_str(data).unwrap_or_else(|_| json!({"other": data}));
        let press = json!({
            "operator": {"open_id": format!("ou_{}", user.id)},
            "action": {"tag": "button", "value": value},
            "context": {"open_message_id": format!("om_{message}"), "open_chat_id": format!("oc_{}", place.chat)},
        });
        self.state.update(|state| state.deliver(envelope("card.action.trigger", &press), Some(place)));
        Said { id: message, events: Vec::new() }
    }
}

fn sender(user: User) -> Value {
    let kind = if user.is_bot { "app" } else { "user" };
    json!({"id": format!("ou_{}", user.id), "id_type": "open_id", "sender_type": kind, "sender_name": user.name})
}

/// Words with files are a `post`, as are several files.
fn content(state: &mut State, post: &Post) -> (&'static str, Value) {
    let mut parts: Vec<_> = post.media.iter().map(|media| part(state, media)).collect();
    if parts.is_empty() {
        let mention = if post.mentions_bot { "@_user_1 " } else { "" };
        return ("text", json!({"text": format!("{mention}{}", post.text)}));
    }
    if parts.len() == 1 && post.text.is_empty() && !post.mentions_bot {
        return parts.remove(0);
    }
    let mention = post.mentions_bot.then(|| json!({"tag": "at", "user_id": "@_user_1", "user_name": ""}));
    let words: Value = mention.into_iter().chain([json!({"tag": "text", "text": post.text, "style": []})]).collect();
    let rows = parts.into_iter().map(|(kind, mut item)| {
        item["tag"] = json!(if kind == "image" { "img" } else { kind });
        json!([item])
    });
    ("post", json!({"title": "", "content": std::iter::once(words).chain(rows).collect::<Value>()}))
}

fn part(state: &mut State, media: &Media) -> (&'static str, Value) {
    match media {
        Media::Photo(file) => ("image", json!({"image_key": state.keep_file("img", file)})),
        Media::Document(file) => ("file", json!({"file_key": state.keep_file("file", file), "file_name": file.name})),
        Media::Voice(file) => ("audio", json!({"file_key": state.keep_file("file", file), "duration": 2000})),
        Media::Sticker => ("sticker", json!({"file_key": "sticker"})),
    }
}

/// An event names and nests a message's fields in its own way, and has no sender's name.
fn received(state: &State, id: i64) -> Value {
    let (place, item) = (state.messages[&id].place, &state.messages[&id].item);
    let chat_type = if place.chat == Feishu::GROUP { "group" } else { "p2p" };
    let mut message =
        json!({"chat_type": chat_type, "message_type": item["msg_type"], "content": item["body"]["content"]});
    for name in ["message_id", "chat_id", "create_time", "root_id", "parent_id", "thread_id"] {
        if let Some(value) = item.get(name) {
            message[name] = value.clone();
        }
    }
    if let Some(mentions) = item["mentions"].as_array() {
        let nested = |it: &Value| json!({"key": it["key"], "id": {"open_id": it["id"]}, "name": it["name"]});
        message["mentions"] = mentions.iter().map(nested).collect();
    }
    let sender = json!({"sender_id": {"open_id": item["sender"]["id"]}, "sender_type": item["sender"]["sender_type"]});
    envelope("im.message.receive_v1", &json!({"sender": sender, "message": message}))
}

fn envelope(kind: &str, event: &Value) -> Value {
    json!({"schema": "2.0", "header": {"event_type": kind, "app_id": Feishu::APP_ID}, "event": event})
}
