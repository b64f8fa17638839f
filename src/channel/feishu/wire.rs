//! Feishu's objects, as far as we read them.

use crate::{
    channel::lenient::lenient,
    chat::{Address, ChannelId, ChatId, Time},
};
use serde::Deserialize;
use serde_json::Value;

lenient! {
    pub struct Endpoint {
        #[serde(rename = "URL")]
        pub url: String,
        #[serde(rename = "ClientConfig")]
        pub config: Option<ClientConfig>,
    }

    pub struct ClientConfig {
        #[serde(rename = "PingInterval")]
        pub ping_seconds: Option<u64>,
    }

    pub struct Envelope {
        pub header: EventHeader,
        pub event: Value,
    }

    pub struct EventHeader {
        pub event_id: String,
        pub event_type: String,
    }

    pub struct Received {
        pub sender: Author,
        pub message: Message,
    }

    pub struct Press {
        pub operator: Id,
        pub action: PressedButton,
        pub context: PressContext,
    }

    pub struct PressedButton {
        pub value: ButtonValue,
    }

    /// A press tells neither the kind of its chat nor its topic.
    pub struct ButtonValue {
        pub action: String,
        pub chat: String,
        pub topic: Option<String>,
        pub is_private: bool,
    }

    pub struct PressContext {
        pub open_chat_id: String,
    }

    pub struct BotAdded {
        pub chat_id: String,
        pub operator_id: Id,
    }

    /// In a list of groups, each item has only its `chat_id`.
    pub struct Page {
        pub items: Vec<Message>,
        pub has_more: bool,
        pub page_token: String,
    }

    /// As an event has it, or as the API gives a stored one.
    pub struct Message {
        pub message_id: String,
        pub chat_id: String,
        /// Only in an event.
        pub chat_type: String,
        pub thread_id: String,
        pub root_id: String,
        pub parent_id: String,
        /// The merged forward that it is a part of.
        pub upper_message_id: String,
        create_time: String,
        #[serde(alias = "msg_type")]
        pub message_type: String,
        content: String,
        body: Option<Body>,
        pub mentions: Vec<Mention>,
        pub sender: Option<Author>,
        pub deleted: bool,
    }

    struct Body {
        content: String,
    }

    pub struct Mention {
        pub key: String,
        pub id: Option<Id>,
        pub name: String,
    }

    pub struct Author {
        #[serde(alias = "sender_id")]
        pub id: Id,
        sender_type: String,
        pub sender_name: String,
    }

    pub struct Bot {
        pub open_id: String,
        pub app_name: String,
        pub activate_status: Option<i64>,
    }

    pub struct Scope {
        pub scope_name: String,
        pub scope_type: String,
        pub grant_status: Option<i64>,
    }

    pub struct Callbacks {
        pub callback_type: String,
        pub subscribed_callbacks: Vec<String>,
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Id {
    Stored(String),
    InEvent { open_id: String },
}

impl Id {
    pub fn as_str(&self) -> &str {
        let (Self::Stored(id) | Self::InEvent { open_id: id }) = self;
        id
    }
}

impl Page {
    /// `None` also for a token that leads nowhere new.
    pub fn next_token(&self, own: &str) -> Option<String> {
        (self.has_more && !self.page_token.is_empty() && self.page_token != own).then(|| self.page_token.clone())
    }
}

impl Author {
    pub fn is_person(&self) -> bool {
        self.sender_type == "user" && !self.id.as_str().is_empty()
    }
}

impl Message {
    /// It is JSON in a string.
    pub fn content(&self) -> Value {
        serde_json::from_str(self.body.as_ref().map_or(&self.content, |body| &body.content)).unwrap_or_default()
    }

    pub fn sent_at(&self) -> Option<Time> {
        self.create_time.parse().ok().map(Time)
    }

    /// A topic goes by its first message, since only a reply to one of its messages reaches it.
    pub fn address(&self, channel: &ChannelId, is_group: bool) -> Address {
        let root = if self.root_id.is_empty() { &self.message_id } else { &self.root_id };
        let topic = (!self.thread_id.is_empty()).then(|| root.clone());
        Address { channel: channel.clone(), chat: ChatId::new(&*self.chat_id), topic, is_group }
    }

    /// In a topic, every message has the first one as its parent.
    pub fn quoted_id(&self) -> Option<&str> {
        let is_topics_own = !self.thread_id.is_empty() && self.parent_id == self.root_id;
        (!self.parent_id.is_empty() && !is_topics_own).then_some(self.parent_id.as_str())
    }
}
