//! The kind, and its own keys in `[channels.NAME]`.

use super::Telegram;
use crate::{
    channel::{Credential, DeerFlow, Kind},
    chat::{Address, ChatId},
    config::{BaseUrl, Secret, Span},
    i18n::t,
};
use serde::Deserialize;
use std::{sync::Arc, time::Duration};

pub static KIND: Kind = Kind {
    name: "telegram",
    label: "Telegram",
    credentials: &[Credential {
        key: "token",
        variable: "TELEGRAM_BOT_TOKEN",
        question: |lang| t!(lang, "channel-ask-token"),
        is_secret: true,
    }],
    advice: |lang| t!(lang, "telegram-get-token"),
    group_example: "-1001234567890",
    is_group_id: |id| id.parse::<i64>().is_ok_and(i64::is_negative),
    deerflow: Some(DeerFlow {
        keys: &[("bot_token", "token")],
        switches: &[],
        mention_switch: None,
        // Its topic is the message that began an exchange.
        address: |channel, chat, _| Address {
            channel,
            chat: ChatId::new(chat),
            topic: None,
            is_group: chat.starts_with('-'),
        },
    }),
    identify: |settings| Ok(settings.own_keys::<Keys>(IGNORED_KEYS)?.bare_token()),
    open: |id, settings, lang| Ok(Arc::new(Telegram::new(id, settings, lang)?)),
};

/// Settings files in use have these of the other platform's keys here.
pub const IGNORED_KEYS: &[&str] = &["open_threads"];

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    pub token: Secret,
    /// The public address of `/NAME/webhook`. Absent: long polling.
    pub webhook_url: Option<BaseUrl>,
    /// Absent: derived from the token, so that all replicas agree.
    pub webhook_secret: Option<Secret>,
    pub poll_timeout: Span,
}

impl Default for Keys {
    fn default() -> Self {
        let poll_timeout = Span(Duration::from_secs(25));
        Self { token: Secret::default(), webhook_url: None, webhook_secret: None, poll_timeout }
    }
}

impl Keys {
    /// People copy the token out of a URL, where it follows "bot".
    pub fn bare_token(&self) -> Secret {
        Secret::new(self.token.expose().trim_start_matches("bot"))
    }
}
