//! How far the bot has heard. A server in an outage, or a chat that cannot be read, falls behind while others go on.

use crate::chat::Time;
use serenity::all::{ChannelId, GuildId, MessageId, UserId};
use std::collections::BTreeMap;

const DISCORD_EPOCH: i64 = 1_420_070_400_000;

#[derive(Clone, Default, PartialEq)]
pub struct Cursor {
    /// Every message up to this one has been dealt with, apart from those of `away` and `owed`.
    pub heard: MessageId,
    /// Servers that are not available, each with how far it was heard.
    pub away: BTreeMap<GuildId, MessageId>,
    /// What Discord has failed to give, each with the message after which it is to be read.
    pub owed: BTreeMap<Source, MessageId>,
}

/// Where missed messages are looked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Source {
    Chat(ChannelId),
    DirectChatOf(UserId),
    ArchivedThreadsOf(ChannelId),
}

impl Source {
    fn encode(self) -> String {
        match self {
            Self::Chat(chat) => format!("#{chat}"),
            Self::DirectChatOf(user) => format!("@{user}"),
            Self::ArchivedThreadsOf(parent) => format!("^{parent}"),
        }
    }

    fn decode(text: &str) -> Option<Self> {
        match text.split_at_checked(1)? {
            ("#", chat) => chat.parse().ok().map(Self::Chat),
            ("@", user) => user.parse().ok().map(Self::DirectChatOf),
            ("^", parent) => parent.parse().ok().map(Self::ArchivedThreadsOf),
            _ => None,
        }
    }
}

/// The lowest id of a message of that moment.
pub fn id_at(time: Time) -> MessageId {
    MessageId::new(time.0.saturating_sub(DISCORD_EPOCH).clamp(1, 1 << 41).unsigned_abs() << 22)
}

impl Cursor {
    pub fn now() -> Self {
        Self { heard: id_at(Time::now()), ..Self::default() }
    }

    pub fn of(&self, guild: GuildId) -> MessageId {
        self.away.get(&guild).copied().unwrap_or(self.heard)
    }

    /// `heard`, then `server:message` for each server that is behind it, and `source:message` for all that is owed.
    pub fn encode(&self) -> String {
        let behind = self.away.iter().filter(|(_, until)| **until < self.heard);
        let behind = behind.map(|(guild, until)| format!(" {guild}:{until}"));
        let owed = self.owed.iter().map(|(source, after)| format!(" {}:{after}", source.encode()));
        std::iter::once(self.heard.to_string()).chain(behind).chain(owed).collect()
    }

    pub fn decode(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let mut cursor = Self { heard: words.next()?.parse().ok()?, ..Self::default() };
        for (name, until) in words.filter_map(|word| word.split_once(':')) {
            let Ok(until) = until.parse::<MessageId>() else { continue };
            if let Some(source) = Source::decode(name) {
                cursor.owed.insert(source, until);
            } else if let Ok(guild) = name.parse::<GuildId>() {
                cursor.away.insert(guild, until);
            }
        }
        Some(cursor)
    }
}
