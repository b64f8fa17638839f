//! What users do, as the gateway's events.

use chrono::{DateTime, FixedOffset, SecondsFormat, Utc};
use serde_json::{Value, json};

use super::{Qq, State, messages::Ticket};
use crate::support::{
    chat::Platform,
    post::{Media, Post, Said, User},
    screen::Place,
};

/// One whose name is empty.
const STICKER: &str = r#"<faceType=4,faceId="",ext="eyJ0ZXh0IjoiIn0=">"#;

/// In whole seconds, and in China's zone.
fn timestamp(time: DateTime<Utc>) -> String {
    time.with_timezone(&FixedOffset::east_opt(8 * 3600).unwrap()).to_rfc3339_opts(SecondsFormat::Secs, false)
}

impl Platform for Qq {
    fn post(&self, place: Place, user: User, post: &Post) -> Said {
        self.state.update(|state| {
            let (id, is_group) = (state.new_id(), place.chat == Self::GROUP);
            let (message_id, index) = (format!("ROBOT1.0_{id}"), format!("REFIDX_{id}"));
            let mut author = json!({"id": user.id.to_string(), "username": user.name, "bot": user.is_bot});
            author[if is_group { "member_openid" } else { "user_openid" }] = json!(user.id.to_string());
            let has_sticker = post.media.iter().any(|media| matches!(media, Media::Sticker));
            let text = format!("{}{}", post.text, if has_sticker { STICKER } else { "" });
            let files: Vec<Value> = post.media.iter().filter_map(|media| self.attachment(state, media, post)).collect();
            state.quotable.insert(id, json!({"msg_idx": index, "author": author, "content": text}));
            let mut message = json!({
                "id": message_id, "author": author, "content": text, "attachments": files, "message_type": 0,
                "timestamp": timestamp(post.date()), "message_scene": {"ext": [format!("msg_idx={index}")]},
            });
            if let Some(quoted) = post.reply_to {
                message["message_type"] = json!(103);
                message["msg_elements"] = json!([state.quotable[&quoted]]);
            }
            if post.forwarded_from.is_some() {
                message["message_type"] = json!(102);
            }
            if is_group {
                message["group_openid"] = json!(place.chat.to_string());
            }
            let name = match (is_group, state.hides_discussion, post.mentions_bot) {
                (false, ..) => "C2C_MESSAGE_CREATE",
                (true, true, false) => return Said { id, events: Vec::new() },
                (true, true, true) => {
                    message["content"] = json!(format!(" {text}"));
                    "GROUP_AT_MESSAGE_CREATE"
                }
                (true, false, true) => {
                    message["content"] = json!(format!("<@BOT> {text}"));
                    message["mentions"] = json!([{"id": "BOT", "username": Self::USERNAME, "is_you": true}]);
                    "GROUP_MESSAGE_CREATE"
                }
                (true, false, false) => "GROUP_MESSAGE_CREATE",
            };
            post.apply_fields(&mut message);
            state.tickets.insert(message_id, Ticket::new(place.chat));
            Said { id, events: vec![state.publish(name, message)] }
        })
    }

    fn redeliver(&self, said: &Said) {
        self.state.update(|state| said.events.iter().for_each(|event| state.gateway.deliver(event.clone())));
    }

    fn press(&self, place: Place, user: User, _message: i64, data: &str) -> Said {
        self.state.update(|state| {
            let id = state.new_id();
            let mut press = json!({
                "id": format!("press-{id}"), "type": 11, "version": 1, "timestamp": timestamp(Utc::now()),
                "data": {"type": 11, "resolved": {"button_id": "0", "button_data": data}},
            });
            if place.chat == Self::GROUP {
                press["chat_type"] = json!(1);
                press["group_openid"] = json!(place.chat.to_string());
                press["group_member_openid"] = json!(user.id.to_string());
            } else {
                press["chat_type"] = json!(2);
                press["user_openid"] = json!(user.id.to_string());
            }
            state.presses.insert(format!("press-{id}"));
            Said { id, events: vec![state.publish_with_ticket("INTERACTION_CREATE", press, place.chat)] }
        })
    }
}

impl Qq {
    pub fn add_to_group(&self, user: User) {
        let (group, user, now) = (Self::GROUP.to_string(), user.id.to_string(), Utc::now().timestamp());
        let joining = json!({"group_openid": group, "op_member_openid": user, "timestamp": now});
        self.state.update(|state| state.publish_with_ticket("GROUP_ADD_ROBOT", joining, Self::GROUP));
    }

    fn attachment(&self, state: &mut State, media: &Media, post: &Post) -> Option<Value> {
        let (Media::Photo(file) | Media::Document(file) | Media::Voice(file)) = media else { return None };
        let path = format!("/download/{}", state.new_id());
        let url = format!("{}{path}", self.url);
        state.downloads.insert(path, file.clone());
        let mut attachment =
            json!({"content_type": "file", "filename": file.name, "size": post.size_of(file), "url": url});
        if matches!(media, Media::Photo(_)) {
            attachment["content_type"] = json!(file.mime);
        }
        if matches!(media, Media::Voice(_)) {
            attachment["content_type"] = json!("voice");
            attachment["url"] = json!(format!("{url}.silk"));
            attachment["voice_wav_url"] = json!(url);
        }
        Some(attachment)
    }
}

impl State {
    fn publish_with_ticket(&mut self, name: &str, data: Value, chat: i64) -> Value {
        let event = self.publish(name, data);
        self.tickets.insert(event["id"].as_str().unwrap().to_owned(), Ticket::new(chat));
        event
    }
}
