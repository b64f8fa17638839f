//! Opaque ids. Only the part that makes one may look inside it.

use serde::{Deserialize, Serialize};
use std::fmt;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn new(id: impl Into<String>) -> Self {
                Self(id.into())
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;
            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

ids! {
    /// A channel's name, as in the settings.
    ChannelId;
    /// A gateway's name, as in the settings.
    GatewayId;
    /// A chat, as its platform names it.
    ChatId;
    /// A message, as its platform names it.
    MessageId;
    /// `channel:chat` or `channel:chat:topic`, and after it `~` and an id for the runs of a schedule.
    ConversationId;
    /// `channel:user`.
    UserId;
    /// A UUID.
    ThreadId;
    /// Names one turn, and travels with its run.
    RunKey;
    /// Names an inbound event and all the turns that it sets off.
    RequestId;
    /// Names an approval or a question.
    PauseId;
    /// Names a message that is edited in place.
    CardId;
    /// Twelve hex digits.
    ScheduleId;
    /// The SHA-256 of a file's content, in hex.
    BlobId;
}

/// A random lower-case UUID.
pub fn fresh_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Twelve random hex digits, for ids that must fit in a button.
pub fn short_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()[..12].to_owned()
}

pub fn is_short_id(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Default for GatewayId {
    /// The one in `[gateway]`.
    fn default() -> Self {
        Self::new("default")
    }
}

impl MessageId {
    /// Of a message that was sent, and that its platform did not name. It is never edited, pinned or deleted.
    pub fn unknown() -> Self {
        Self(String::new())
    }

    pub fn is_known(&self) -> bool {
        !self.0.is_empty()
    }
}

impl UserId {
    pub fn of(channel: &ChannelId, user: &str) -> Self {
        Self(format!("{channel}:{user}"))
    }

    pub fn channel(&self) -> ChannelId {
        ChannelId::new(self.split_once(':').map_or("", |(channel, _)| channel))
    }

    /// The id as the platform and the settings write it.
    pub fn local(&self) -> &str {
        self.split_once(':').map_or(self, |(_, user)| user)
    }
}
