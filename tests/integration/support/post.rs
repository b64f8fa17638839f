//! The test users, and what they send.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::call::File;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct User {
    pub id: i64,
    pub name: &'static str,
    /// The language of their app, as Telegram writes it: `en`, `zh-hans`.
    pub language: &'static str,
    pub is_bot: bool,
}

/// Allowed, and the admin.
pub const ADA: User = User::new(424242, "Ada");
/// Allowed.
pub const BOB: User = User::new(515151, "Bob");
/// Allowed.
pub const CAROL: User = User::new(626262, "Carol");
/// Not allowed.
pub const STRANGER: User = User::new(909090, "Sam");

impl User {
    pub const fn new(id: i64, name: &'static str) -> Self {
        Self { id, name, language: "en", is_bot: false }
    }

    /// One of a crowd, who needs `allow = ["*"]`.
    pub const fn numbered(number: usize) -> Self {
        Self::new(1_000_000 + number as i64, "Guest")
    }

    pub const fn speaking(self, language: &'static str) -> Self {
        Self { language, ..self }
    }

    pub const fn bot(self) -> Self {
        Self { is_bot: true, ..self }
    }

    /// `ada` for Ada; a numbered user's has the id in it.
    pub fn username(&self) -> String {
        if self.name == "Guest" { format!("guest{}", self.id) } else { self.name.to_lowercase() }
    }
}

/// The settings that every channel starts from. `credentials` are lines of TOML.
pub(super) fn channel_settings(name: &str, kind: &str, credentials: &str, api_url: &str) -> String {
    let kind = if name == kind { String::new() } else { format!("kind = \"{kind}\"\n") };
    format!(
        "[channels.{name}]\n{kind}{credentials}\napi_url = \"{api_url}\"\nallow = [{ada}, {bob}, {carol}]\n\
         admins = [{ada}]\nmessages_per_second = 10000\nchat_messages_per_second = 10000\n",
        ada = ADA.id,
        bob = BOB.id,
        carol = CAROL.id,
    )
}

#[derive(Clone, Debug)]
pub enum Media {
    Photo(File),
    Document(File),
    Voice(File),
    Sticker,
}

/// A message that a user is about to send. A plain string converts to one.
#[derive(Clone, Debug, Default)]
pub struct Post {
    pub(super) text: String,
    pub(super) mentions_bot: bool,
    pub(super) reply_to: Option<i64>,
    pub(super) forwarded_from: Option<User>,
    pub(super) media: Vec<Media>,
    pub(super) claimed_size: Option<u64>,
    written_at: Option<DateTime<Utc>>,
    fields: Vec<(String, Value)>,
}

impl Post {
    /// With media, the text is the caption.
    pub fn text(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    /// The text, after a mention of the bot.
    pub fn mention(text: &str) -> Self {
        Self { mentions_bot: true, ..Self::text(text) }
    }

    /// `message` is the `id` of a `Sent` or a `Said`.
    pub fn replying_to(self, message: i64) -> Self {
        Self { reply_to: Some(message), ..self }
    }

    pub fn forwarded_from(self, author: User) -> Self {
        Self { forwarded_from: Some(author), ..self }
    }

    /// Several photos or documents make an album.
    pub fn photo(self, bytes: impl AsRef<[u8]>) -> Self {
        self.attach(Media::Photo(File::new("photo.jpg", bytes)))
    }

    pub fn document(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.attach(Media::Document(File::new(name, bytes)))
    }

    pub fn voice(self, bytes: impl AsRef<[u8]>) -> Self {
        self.attach(Media::Voice(File::new("voice-message.ogg", bytes)))
    }

    pub fn sticker(self) -> Self {
        self.attach(Media::Sticker)
    }

    /// The size that the platform reports for each file, so that a test of a limit needs no large file.
    pub fn claiming_size(self, bytes: u64) -> Self {
        Self { claimed_size: Some(bytes), ..self }
    }

    /// The date that the platform gives it, as for a backlog from downtime. Telegram keeps whole seconds.
    pub fn written_at(self, time: DateTime<Utc>) -> Self {
        Self { written_at: Some(time), ..self }
    }

    /// Sets a field of the platform's own message object, for shapes that have no builder.
    pub fn field(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields.push((name.to_owned(), value.into()));
        self
    }

    pub(super) fn date(&self) -> DateTime<Utc> {
        self.written_at.unwrap_or_else(Utc::now)
    }

    pub(super) fn size_of(&self, file: &File) -> u64 {
        self.claimed_size.unwrap_or(file.bytes.len() as u64)
    }

    pub(super) fn apply_fields(&self, message: &mut Value) {
        for (name, value) in &self.fields {
            message[name.as_str()] = value.clone();
        }
    }

    fn attach(mut self, media: Media) -> Self {
        self.media.push(media);
        self
    }
}

impl From<&str> for Post {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

impl From<String> for Post {
    fn from(text: String) -> Self {
        Self::text(&text)
    }
}

impl From<&String> for Post {
    fn from(text: &String) -> Self {
        Self::text(text)
    }
}

/// Something that a user has done.
#[derive(Clone, Debug)]
pub struct Said {
    /// The message's id (an album's first), or the interaction's.
    pub id: i64,
    /// The updates or gateway events that carried it.
    pub events: Vec<Value>,
}
