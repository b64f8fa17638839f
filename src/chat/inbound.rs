//! What a channel hands to the manager.

use super::{Action, BlobId, ChannelId, ChatId, ConversationId, MessageId, RequestId, Time, UserId};
use crate::i18n::Lang;
use serde::{Deserialize, Serialize};

/// Where a reply goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub channel: ChannelId,
    pub chat: ChatId,
    /// A forum topic, where sends must name one.
    pub topic: Option<String>,
    pub is_group: bool,
}

/// The channel of the HTTP API, the terminal and the console. Its clients read their replies as events.
pub const API_CHANNEL: &str = "api";

impl Address {
    pub fn session(id: &str) -> Self {
        Self { channel: ChannelId::new(API_CHANNEL), chat: ChatId::new(id), topic: None, is_group: false }
    }

    /// As far as a conversation's id tells it. It is taken for a group, where people have fewer rights.
    pub fn of(conversation: &ConversationId) -> Self {
        let conversation = conversation.home();
        let (channel, rest) = conversation.split_once(':').unwrap_or_default();
        if channel == API_CHANNEL {
            return Self::session(rest);
        }
        let (chat, topic) = rest.split_once(':').map_or((rest, None), |(chat, topic)| (chat, Some(topic.to_owned())));
        Self { channel: ChannelId::new(channel), chat: ChatId::new(chat), topic, is_group: true }
    }

    pub fn is_session(&self) -> bool {
        &*self.channel == API_CHANNEL
    }

    pub fn conversation(&self) -> ConversationId {
        let Self { channel, chat, .. } = self;
        ConversationId::new(match &self.topic {
            Some(topic) => format!("{channel}:{chat}:{topic}"),
            None => format!("{channel}:{chat}"),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sender {
    pub id: UserId,
    pub name: String,
    /// The user name without its `@`, where the settings may name people by it.
    pub handle: Option<String>,
    pub roles: Vec<String>,
    /// The language that the platform reports for this person.
    pub lang: Option<Lang>,
}

impl Sender {
    /// Whoever holds the API's token, and goalpost itself.
    pub fn operator(lang: Option<Lang>) -> Self {
        let name = "operator";
        let id = UserId::of(&ChannelId::new(API_CHANNEL), name);
        Self { id, name: name.to_owned(), handle: None, roles: Vec::new(), lang }
    }

    pub fn goes_by(&self, name: &str) -> bool {
        self.handle.as_ref().is_some_and(|handle| handle.eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug)]
pub struct Inbound {
    /// Unique within the channel, and the same on a redelivery.
    pub event_id: String,
    pub address: Address,
    /// The ids under which `groups` may list this chat: its own, its parent's, its server's.
    pub scopes: Vec<String>,
    /// What a group is called, where the event says.
    pub chat_name: Option<String>,
    /// The chat that this one branched from, as a thread does from its channel.
    pub parent: Option<Parent>,
    pub sender: Sender,
    pub message_id: Option<MessageId>,
    /// When the platform says that it was written. `None` for a press, and for the API.
    pub sent_at: Option<Time>,
    /// The platform kept it for us while we were not listening.
    pub was_waiting: bool,
    /// False for what members of a group say to each other.
    pub addressed: bool,
    /// The channel can show a [`Receipt::notice`] to the sender alone.
    pub can_whisper: bool,
    pub content: Content,
}

impl Inbound {
    /// An event that is addressed to the bot, and is no message in the chat.
    pub fn new(event_id: String, address: Address, sender: Sender, content: Content) -> Self {
        Self {
            event_id,
            address,
            scopes: Vec::new(),
            chat_name: None,
            parent: None,
            sender,
            message_id: None,
            sent_at: None,
            was_waiting: false,
            addressed: true,
            can_whisper: false,
            content,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parent {
    pub address: Address,
    /// What was said there later is not this chat's.
    pub branched_at: Time,
}

#[derive(Clone, Debug, Serialize)]
pub enum Content {
    /// A message, or a command as it would be typed.
    Message(Message),
    Press(Action),
    /// A sticker, a poll, a location or the like.
    Unsupported,
    /// The sender has added the bot to this group. A platform may say so more than once.
    Joined,
    /// A write to the goal that starts no run.
    Goal(GoalWrite),
    /// A decision on an approval, with its comment or reason.
    Decide(super::PauseId, super::Decision, Option<String>),
}

#[derive(Clone, Debug, Serialize)]
pub enum GoalWrite {
    Set { objective: String, continuations: Option<u32> },
    FromChat { guidance: Option<String> },
    Clear,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Without the mention of the bot.
    pub text: String,
    pub attachments: Vec<Attachment>,
    /// The message that this one replies to.
    pub quoted: Option<Box<Quote>>,
    /// Who first wrote it, if it was forwarded.
    pub forwarded_from: Option<String>,
    /// More of it may follow at once: it belongs to an album, or is so long that the client may have split it.
    pub may_continue: bool,
}

impl Message {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub message_id: MessageId,
    /// `None` for the bot's own message.
    pub author: Option<Sender>,
    pub text: String,
    pub attachments: Vec<Attachment>,
}

/// A file that is still on the platform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    /// Whatever the channel needs to download it.
    pub source: String,
    pub name: String,
    pub mime: String,
    pub size: Option<u64>,
    pub is_voice: bool,
}

/// The media type that was reported for a file, or else the one that its name suggests.
pub fn mime_of(name: &str, reported: Option<String>) -> String {
    reported.unwrap_or_else(|| mime_guess::from_path(name).first_or_octet_stream().to_string())
}

/// A file in the store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub blob: BlobId,
    pub name: String,
    pub mime: String,
    pub size: u64,
    /// Where in the workspace it was sent from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl File {
    /// What its versions share.
    pub fn path(&self) -> &str {
        self.source.as_deref().unwrap_or(&self.name)
    }
}

/// Given once an inbound event is safely stored.
#[derive(Clone, Debug)]
pub struct Receipt {
    /// Every event that follows from it carries this id. A redelivery gets the same one.
    pub request: RequestId,
    pub admission: Admission,
    /// Plain text for the sender alone; only if [`Inbound::can_whisper`].
    pub notice: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Taken,
    /// It waits behind a run; the channel may acknowledge it quietly.
    Queued,
    Duplicate,
    /// Its id, which an API client chose, has been used for other content.
    Clash,
    Ignored,
}
