//! What users do, as envelopes.

use serde_json::{Value, json};

use super::{
    Slack,
    blocks::escape,
    socket::envelope,
    state::{State, as_event, chat_id, is_direct, number, ts, user_id},
};
use crate::support::{
    call::File,
    chat::{Chat, Platform},
    post::{Media, Post, Said, User},
    screen::Place,
};

impl Slack {
    /// `/goalpost text`, which Slack does not offer in a thread.
    pub fn slash(&self, chat: &Chat, text: &str) {
        assert!(chat.place.topic.is_none());
        self.state.update(|state| {
            state.users.insert(chat.user.id, chat.user);
            let payload = json!({
                "command": "/goalpost", "text": escape(text), "team_id": "T1", "user_id": user_id(chat.user),
                "channel_id": chat_id(chat.place.chat), "trigger_id": format!("t{}", state.new_id()),
            });
            state.deliver(envelope("slash_commands", payload));
        });
    }

    /// The user adds the bot to the channel.
    pub fn invite(&self, chat: &Chat) {
        self.state.update(|state| {
            state.users.insert(chat.user.id, chat.user);
            let event = json!({
                "type": "member_joined_channel", "user": user_id(Self::BOT), "inviter": user_id(chat.user),
                "channel": chat_id(chat.place.chat), "event_ts": ts(state.new_id()),
            });
            state.publish(event);
        });
    }

    pub(super) fn describe_file(&self, id: &str, file: &File, size: u64) -> Value {
        let url = format!("{}/files-pri/{id}/download", self.url);
        json!({"id": id, "name": file.name, "mimetype": file.mime, "size": size, "url_private_download": url})
    }

    fn attach(&self, state: &mut State, post: &Post) -> Vec<Value> {
        let mut described = Vec::new();
        for media in &post.media {
            let (Media::Photo(file) | Media::Document(file) | Media::Voice(file)) = media else { continue };
            let id = format!("F{}", state.new_id());
            let mut object = self.describe_file(&id, file, post.size_of(file));
            if matches!(media, Media::Voice(_)) {
                object["subtype"] = json!("slack_audio");
            }
            described.push(object);
            state.files.insert(id, file.clone());
        }
        described
    }
}

impl Platform for Slack {
    fn post(&self, place: Place, user: User, post: &Post) -> Said {
        self.state.update(|state| {
            state.users.insert(user.id, user);
            let (id, text) = (state.new_id(), escape(&post.text));
            let mut message = match (post.forwarded_from, text.strip_prefix('/')) {
                (Some(author), _) => json!({"text": "", "attachments": [shared(author, 1, &json!(text))]}),
                _ if post.mentions_bot => json!({"text": format!("<@{}> {text}", user_id(Self::BOT))}),
                // The client would not send it, so people type it the other way.
                (None, Some(command)) => json!({"text": format!("!{command}")}),
                (None, None) => json!({"text": text}),
            };
            message["user"] = json!(user_id(user));
            if user.is_bot {
                message["bot_id"] = json!(format!("B{}", user.id));
            }
            if let Some(quoted) = post.reply_to {
                let (_, original) = &state.messages[&quoted];
                let author = state.users[&original["user"].as_str().and_then(number).unwrap()];
                message["attachments"] = json!([shared(author, quoted, &original["text"])]);
            }
            let files = self.attach(state, post);
            if !files.is_empty() {
                message["subtype"] = json!("file_share");
                message["files"] = json!(files);
            }
            post.apply_fields(&mut message);
            let event = as_event(place.chat, state.record(place, id, message));
            let mut events = vec![state.publish(event.clone())];
            if post.mentions_bot && !is_direct(place.chat) {
                events.push(state.publish(as_mention(event)));
            }
            Said { id, events }
        })
    }

    fn redeliver(&self, said: &Said) {
        self.state.update(|state| said.events.iter().for_each(|envelope| state.deliver(envelope.clone())));
    }

    fn edit(&self, said: &Said, text: &str) {
        self.state.update(|state| {
            let now = ts(state.new_id());
            let (place, message) = state.messages.get_mut(&said.id).unwrap();
            message["text"] = json!(text);
            message["edited"] = json!({"user": message["user"], "ts": now});
            let (chat, message) = (place.chat, message.clone());
            let change = json!({"type": "message", "subtype": "message_changed", "ts": now, "message": message});
            state.publish(as_event(chat, change));
            if text.contains(&user_id(Self::BOT)) {
                state.publish(as_mention(as_event(chat, message)));
            }
        });
    }

    fn press(&self, place: Place, user: User, message: i64, data: &str) -> Said {
        self.state.update(|state| {
            state.users.insert(user.id, user);
            let id = state.new_id();
            let payload = json!({
                "type": "block_actions", "trigger_id": format!("t{id}"), "user": {"id": user_id(user)},
                "channel": {"id": chat_id(place.chat)}, "message": state.messages[&message].1,
                "actions": [{"type": "button", "action_id": "b0", "value": data}],
            });
            let envelope = envelope("interactive", payload);
            state.deliver(envelope.clone());
            Said { id, events: vec![envelope] }
        })
    }
}

fn shared(author: User, id: i64, text: &Value) -> Value {
    json!({
        "is_msg_unfurl": true, "is_share": true, "ts": ts(id), "text": text,
        "author_id": user_id(author), "author_name": author.name,
    })
}

fn as_mention(mut event: Value) -> Value {
    event["type"] = json!("app_mention");
    event.as_object_mut().unwrap().retain(|field, _| !matches!(field.as_str(), "channel_type" | "subtype"));
    event
}
