//! The kind, and its own keys in `[channels.NAME]`.

use super::Discord;
use crate::{
    channel::{Credential, DeerFlow, Kind},
    chat::{Address, ChatId},
    config::Secret,
    i18n::t,
};
use serde::Deserialize;
use std::sync::Arc;

pub static KIND: Kind = Kind {
    name: "discord",
    label: "Discord",
    credentials: &[Credential {
        key: "token",
        variable: "DISCORD_BOT_TOKEN",
        question: |lang| t!(lang, "channel-ask-token"),
        is_secret: true,
    }],
    advice: |lang| t!(lang, "discord-get-token"),
    group_example: "123456789012345678",
    is_group_id: |id| id.parse::<u64>().is_ok(),
    deerflow: Some(DeerFlow {
        keys: &[("bot_token", "token")],
        switches: &[("thread_mode", "open_threads")],
        mention_switch: Some("mention_only"),
        // Its topic is a thread, or the channel again.
        address: |channel, chat, thread| {
            let is_group = thread.is_some_and(|thread| thread != chat);
            Address { channel, chat: ChatId::new(thread.unwrap_or(chat)), topic: None, is_group }
        },
    }),
    identify: |settings| Ok(settings.own_keys::<Keys>(IGNORED_KEYS)?.bare_token()),
    open: |id, settings, lang| Ok(Arc::new(Discord::new(id, settings, lang)?)),
};

/// Settings files in use have these of the other platform's keys here.
pub const IGNORED_KEYS: &[&str] = &["webhook_url", "webhook_secret", "poll_timeout"];

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    token: Secret,
    /// A mention in a server's channel opens a thread.
    pub open_threads: bool,
}

impl Default for Keys {
    fn default() -> Self {
        Self { token: Secret::default(), open_threads: true }
    }
}

impl Keys {
    /// People copy the header's own word along.
    pub fn bare_token(&self) -> Secret {
        Secret::new(self.token.expose().trim_start_matches("Bot "))
    }
}
