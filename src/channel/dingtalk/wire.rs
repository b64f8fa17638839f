//! What DingTalk's socket sends, as far as it is used.

use crate::channel::lenient::lenient;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use serde_with::{DisplayFromStr, PickFirst, serde_as};

/// DingTalk writes some numbers as text.
#[serde_as]
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Number(#[serde_as(as = "PickFirst<(_, DisplayFromStr)>")] pub i64);

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MessageType {
    Text,
    RichText,
    Picture,
    Audio,
    Video,
    File,
}

lenient! {
    pub struct Envelope {
        pub headers: Headers,
        /// JSON in a string.
        pub data: String,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Headers {
        pub topic: String,
        /// The frame's. A redelivery has another.
        pub message_id: String,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Event {
        pub msg_id: String,
        pub msgtype: Option<MessageType>,
        pub create_at: Option<Number>,
        pub conversation_id: String,
        pub conversation_type: Option<Number>,
        pub conversation_title: Option<String>,
        pub sender_id: String,
        /// Outsiders have none, and nobody has one until the app is published.
        pub sender_staff_id: String,
        pub sender_nick: String,
        pub chatbot_user_id: String,
        pub is_in_at_list: Option<bool>,
        pub at_users: Vec<IgnoredAny>,
        pub session_webhook: String,
        pub session_webhook_expired_time: Option<Number>,
        pub error_code: Option<Number>,
        pub text: Option<Value>,
        pub content: Option<Value>,
    }

    /// The content of a message of any type, or an item of rich text.
    #[derive(Default)]
    #[serde(rename_all = "camelCase")]
    pub struct Body {
        content: String,
        text: String,
        /// A voice note's transcript.
        recognition: String,
        pub download_code: String,
        pub file_name: String,
        pub rich_text: Vec<Body>,
        pub replied_msg: Option<Replied>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Replied {
        pub msg_id: String,
        pub msg_type: Option<MessageType>,
        pub sender_id: String,
        pub content: Option<Value>,
    }
}

impl Event {
    pub fn is_group(&self) -> bool {
        self.conversation_type == Some(Number(2))
    }

    /// The month's messages are used up, so DingTalk has left out what this one says.
    pub fn is_withheld(&self) -> bool {
        self.error_code == Some(Number(20001))
    }
}

impl Body {
    /// It may come as JSON in a string.
    pub fn read(value: Option<&Value>) -> Self {
        let body = match value {
            Some(Value::String(json)) => serde_json::from_str(json).ok(),
            other => other.and_then(|value| serde_json::from_value(value.clone()).ok()),
        };
        body.unwrap_or_default()
    }

    pub fn words(&self) -> &str {
        let fields = [&self.content, &self.text, &self.recognition];
        fields.into_iter().map(String::as_str).find(|words| !words.is_empty()).unwrap_or_default()
    }
}
