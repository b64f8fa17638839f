//! What people's messages look like to a robot.

use serde_json::{Value, json};

use super::{DingTalk, MESSAGES_TOPIC, State};
use crate::support::{File, Post, Said, User, chat::Platform, post::Media, screen::Place};

pub(super) const BOT_ID: &str = "$:LWCP_v1:$robot";
const SESSION_MILLISECONDS: i64 = 90 * 60_000;

impl Platform for DingTalk {
    fn post(&self, place: Place, user: User, post: &Post) -> Said {
        let mut state = self.state.lock();
        let (id, is_group, at) = (state.next_id(), place.chat < 0, post.date().timestamp_millis());
        let (sender_id, session) = (format!("$:LWCP_v1:$u{}+/=", user.id), format!("s{id}"));
        let (kind, mut content) = state.content(post);
        let quoted = if kind == "text" { json!({"text": post.text}) } else { content.clone() };
        let quote = json!({"msgId": format!("msg{id}"), "msgType": kind, "senderId": sender_id, "content": quoted});
        state.quotes.insert(id, quote);
        if let Some(replied) = post.reply_to {
            content["isReplyMsg"] = json!(true);
            content["repliedMsg"] = state.quotes[&replied].clone();
        }
        if user.is_bot || is_group && !post.mentions_bot {
            return Said { id, events: Vec::new() };
        }
        state.sessions.insert(session.clone(), place);
        drop(state);

        let mut event = json!({
            "msgId": format!("msg{id}"),
            "msgtype": kind,
            "createAt": at,
            "conversationId": Self::conversation_id(place.chat),
            "conversationType": if is_group { "2" } else { "1" },
            "senderId": sender_id,
            "senderStaffId": user.id.to_string(),
            "senderNick": user.name,
            "robotCode": Self::CLIENT_ID,
            "chatbotUserId": BOT_ID,
            "sessionWebhook": format!("{}/robot/sendBySession?session={session}", self.wire.url),
            "sessionWebhookExpiredTime": at + SESSION_MILLISECONDS,
        });
        event[if kind == "text" { "text" } else { "content" }] = content;
        if is_group {
            event["isInAtList"] = json!(true);
            event["atUsers"] = json!([{"dingtalkId": BOT_ID}]);
        }
        post.apply_fields(&mut event);
        self.push(MESSAGES_TOPIC, &event);
        Said { id, events: vec![event] }
    }

    fn redeliver(&self, said: &Said) {
        for event in &said.events {
            self.push(MESSAGES_TOPIC, event);
        }
    }
}

impl State {
    /// A document has no caption, so its post's text is left out. A voice note's is its transcript.
    fn content(&mut self, post: &Post) -> (&'static str, Value) {
        match &post.media[..] {
            [] => ("text", json!({"content": format!("{}{}", if post.mentions_bot { " " } else { "" }, post.text)})),
            [Media::Sticker] => ("unknownMsgType", json!({"unknownMsgType": "not supported"})),
            [Media::Document(file)] => ("file", json!({"fileName": file.name, "downloadCode": self.keep(file)})),
            [Media::Voice(file)] => ("audio", json!({"recognition": post.text, "downloadCode": self.keep(file)})),
            [Media::Photo(file)] if post.text.is_empty() && !post.mentions_bot => {
                ("picture", json!({"downloadCode": self.keep(file)}))
            }
            pictures => {
                let mut items = Vec::from_iter(post.mentions_bot.then(|| json!({"text": "@Goalpost"})));
                items.push(json!({"text": post.text}));
                for picture in pictures {
                    let Media::Photo(file) = picture else { panic!("rich text holds only pictures") };
                    items.push(json!({"type": "picture", "downloadCode": self.keep(file)}));
                }
                ("richText", json!({"richText": items}))
            }
        }
    }

    pub(super) fn keep(&mut self, file: &File) -> String {
        let code = format!("@file{}", self.next_id());
        self.files.insert(code.clone(), file.clone());
        code
    }
}
