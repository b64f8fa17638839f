//! QQ's objects, with only the fields in use.

use crate::{channel::lenient::lenient, chat::Time};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::{DisplayFromStr, PickFirst, serde_as};

/// QQ writes some numbers as strings, and not always the same ones.
#[serde_as]
#[derive(Clone, Copy, Deserialize)]
pub struct Number(#[serde_as(as = "PickFirst<(_, DisplayFromStr)>")] pub u64);

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Moment {
    Seconds(i64),
    Text(String),
}

impl Moment {
    pub fn time(&self) -> Option<Time> {
        match self {
            Self::Seconds(seconds) => Timestamp::from_second(*seconds),
            Self::Text(text) => text.parse::<Timestamp>(),
        }
        .ok()
        .map(Time::from)
    }
}

/// What a reply names, so as not to count as unprompted. It is a ticket's value.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Prompt {
    Message(String),
    /// The id of the frame, not that of its event.
    Event(String),
}

lenient! {
    pub struct Envelope {
        pub op: u8,
        pub s: Option<u64>,
        pub t: String,
        pub id: String,
        #[serde(default)]
        pub d: Value,
    }

    pub struct Message {
        pub id: String,
        pub author: User,
        pub group_openid: String,
        pub content: String,
        pub timestamp: Option<Moment>,
        pub message_type: Option<u32>,
        pub message_scene: Option<Scene>,
        pub mentions: Vec<User>,
        pub attachments: Vec<File>,
        /// What it quotes or forwards.
        pub msg_elements: Vec<Element>,
    }

    pub struct User {
        id: String,
        user_openid: String,
        member_openid: String,
        pub username: String,
        pub bot: bool,
        pub is_you: bool,
    }

    pub struct Scene {
        /// Each is `name=value`.
        ext: Vec<String>,
    }

    pub struct Element {
        pub msg_idx: String,
        pub author: Option<User>,
        pub content: String,
        pub attachments: Vec<File>,
    }

    pub struct File {
        pub url: String,
        pub filename: String,
        /// A MIME type, `file` or `voice`.
        pub content_type: String,
        pub size: Option<Number>,
        pub voice_wav_url: String,
        /// QQ's own transcript.
        pub asr_refer_text: String,
    }

    pub struct Interaction {
        pub id: String,
        pub user_openid: String,
        pub group_openid: String,
        pub group_member_openid: String,
        pub timestamp: Option<Moment>,
        pub data: Option<InteractionData>,
    }

    pub struct InteractionData {
        pub resolved: Resolved,
    }

    pub struct Resolved {
        pub button_data: String,
    }

    pub struct Joining {
        pub group_openid: String,
        pub op_member_openid: String,
        pub timestamp: Option<Moment>,
    }

    /// The `ext` of a face's tag.
    pub struct Face {
        pub text: String,
    }
}

impl Scene {
    /// What a quote of this message will name it by.
    pub fn index(&self) -> Option<&str> {
        self.ext.iter().find_map(|entry| entry.strip_prefix("msg_idx="))
    }
}

impl User {
    /// Empty if QQ gives none.
    pub fn openid(&self) -> &str {
        self.ids().next().unwrap_or_default()
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.ids().any(|own| own == id)
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        [&self.member_openid, &self.user_openid, &self.id].into_iter().map(String::as_str).filter(|id| !id.is_empty())
    }
}
