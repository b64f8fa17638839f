//! Slack's objects, as far as they are read.

use crate::{
    channel::lenient::lenient,
    chat::{MessageId, Time},
};
use serde::Deserialize;
use serde_json::Value;
use std::{fmt, str::FromStr};

/// A message's id within its chat, which is also its time in microseconds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde_with::DeserializeFromStr)]
pub struct Ts(i64);

impl Ts {
    pub fn at(time: Time) -> Self {
        Self(time.0.saturating_mul(1000))
    }

    pub fn time(self) -> Time {
        Time(self.0 / 1000)
    }

    pub fn id(self) -> MessageId {
        MessageId::new(self.to_string())
    }
}

impl FromStr for Ts {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('.').filter(|(_, micros)| micros.len() == 6);
        parts.and_then(|(seconds, micros)| [seconds, micros].concat().parse().ok()).map(Self).ok_or("not a timestamp")
    }
}

impl fmt::Display for Ts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:06}", self.0 / 1_000_000, self.0 % 1_000_000)
    }
}

/// A chat, or a thread in it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub chat: String,
    pub thread: Option<Ts>,
}

impl Place {
    pub fn chat(chat: &str) -> Self {
        Self { chat: chat.to_owned(), thread: None }
    }
}

/// Only some events name the type of their chat, but the id of a direct one always shows it.
pub fn is_group(chat: &str) -> bool {
    !chat.starts_with('D')
}

lenient! {
    pub struct Envelope {
        pub r#type: String,
        pub envelope_id: String,
        pub payload: Option<Value>,
        pub reason: String,
        pub num_connections: Option<u32>,
    }

    pub struct Message {
        pub ts: Ts,
        /// The history leaves it out.
        pub channel: String,
        pub subtype: String,
        pub user: String,
        pub bot_id: String,
        /// An app's name for itself.
        pub username: String,
        pub text: String,
        pub thread_ts: Option<Ts>,
        pub parent_user_id: String,
        pub latest_reply: Option<Ts>,
        pub files: Vec<File>,
        pub attachments: Vec<Attachment>,
        pub metadata: Option<Value>,
        pub blocks: Vec<Value>,
    }

    pub struct File {
        pub id: String,
        pub name: Option<String>,
        pub mimetype: Option<String>,
        pub subtype: String,
        pub size: Option<u64>,
        pub url_private_download: Option<String>,
    }

    /// A shared message, a link's preview, or part of what an app posts.
    pub struct Attachment {
        pub is_msg_unfurl: bool,
        pub ts: Option<Ts>,
        pub author_id: String,
        pub author_name: String,
        pub title: String,
        pub text: String,
        pub files: Vec<File>,
        pub blocks: Vec<Value>,
    }

    pub struct Joining {
        pub channel: String,
        pub user: String,
        pub inviter: String,
        pub event_ts: String,
    }

    pub struct Press {
        pub trigger_id: String,
        pub user: Object,
        pub channel: Object,
        pub message: Message,
        pub actions: Vec<Button>,
    }

    pub struct Button {
        pub value: String,
    }

    pub struct Command {
        pub trigger_id: String,
        pub user_id: String,
        pub channel_id: String,
        pub text: String,
    }

    pub struct Object {
        pub id: String,
    }

    pub struct Page {
        pub messages: Vec<Message>,
        pub channels: Vec<Object>,
        pub response_metadata: Option<Paging>,
    }

    pub struct Paging {
        pub next_cursor: String,
    }
}

impl Message {
    /// False for what apps and Slack itself post, and for the notices of edits, pins and the like.
    pub fn is_from_a_person(&self) -> bool {
        matches!(self.subtype.as_str(), "" | "file_share" | "thread_broadcast" | "me_message")
            && self.bot_id.is_empty()
            && !matches!(self.user.as_str(), "" | "USLACKBOT")
    }

    /// A message that has replies names itself as its thread, and still stands in the chat.
    pub fn place(&self, chat: &str) -> Place {
        Place { chat: chat.to_owned(), thread: self.thread_ts.filter(|root| *root != self.ts) }
    }
}

pub enum Event {
    Message(Box<Message>),
    Joining(Joining),
    Press(Box<Press>),
    Command(Command),
}

impl Event {
    /// `None` for what is of no use to the bot `me`.
    pub fn read(envelope: &Envelope, me: &str) -> Option<Self> {
        let payload = envelope.payload.as_ref()?;
        let event = &payload["event"];
        let read = match (envelope.r#type.as_str(), event["type"].as_str()) {
            // An edit that adds a mention comes as one.
            ("events_api", Some("message" | "app_mention")) if event["edited"].is_null() => {
                Message::deserialize(event).ok().filter(Message::is_from_a_person).map(Box::new).map(Self::Message)
            }
            ("events_api", Some("member_joined_channel")) => {
                Joining::deserialize(event).ok().filter(|joining| joining.user == me).map(Self::Joining)
            }
            ("interactive", _) if payload["type"] == "block_actions" => {
                Press::deserialize(payload).ok().map(Box::new).map(Self::Press)
            }
            ("slash_commands", _) => Command::deserialize(payload).ok().map(Self::Command),
            _ => None,
        };
        // With no chat there is nowhere to answer, and with no user no rights to go by.
        read.filter(|event| !event.chat().is_empty() && !event.user().is_empty())
    }

    fn user(&self) -> &str {
        match self {
            Self::Message(message) => &message.user,
            Self::Joining(joining) => &joining.inviter,
            Self::Press(press) => &press.user.id,
            Self::Command(command) => &command.user_id,
        }
    }

    pub fn chat(&self) -> &str {
        match self {
            Self::Message(message) => &message.channel,
            Self::Joining(joining) => &joining.channel,
            Self::Press(press) => &press.channel.id,
            Self::Command(command) => &command.channel_id,
        }
    }
}
