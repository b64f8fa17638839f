//! How far the bot has heard. A server falls behind in an outage, while the others go on.

use crate::chat::Time;
use serenity::all::{GuildId, MessageId};
use std::collections::BTreeMap;

const DISCORD_EPOCH: i64 = 1_420_070_400_000;

#[derive(Clone, Default, PartialEq)]
pub struct Cursor {
    /// Every message up to this one has been dealt with, apart from those of the servers in `away`.
    pub heard: MessageId,
    /// Servers that are not available, each with how far it was heard.
    pub away: BTreeMap<GuildId, MessageId>,
}

/// The lowest id of a message of that moment.
pub fn id_at(time: Time) -> MessageId {
    MessageId::new(time.0.saturating_sub(DISCORD_EPOCH).clamp(1, 1 << 41).unsigned_abs() << 22)
}

impl Cursor {
    pub fn now() -> Self {
        Self { heard: id_at(Time::now()), away: BTreeMap::new() }
    }

    pub fn of(&self, guild: GuildId) -> MessageId {
        self.away.get(&guild).copied().unwrap_or(self.heard)
    }

    /// `heard`, and then `server:message` for each server that is behind it.
    pub fn encode(&self) -> String {
        let behind = self.away.iter().filter(|(_, until)| **until < self.heard);
        behind.fold(self.heard.to_string(), |text, (guild, until)| format!("{text} {guild}:{until}"))
    }

    pub fn decode(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let heard = words.next()?.parse().ok()?;
        let away = words.filter_map(|word| {
            let (guild, until) = word.split_once(':')?;
            Some((guild.parse::<GuildId>().ok()?, until.parse::<MessageId>().ok()?))
        });
        Some(Self { heard, away: away.collect() })
    }
}
