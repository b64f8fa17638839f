//! The kind, and its own keys in `[channels.NAME]`.

use super::{Slack, wire::is_group};
use crate::{
    channel::{Credential, DeerFlow, Kind},
    chat::{Address, ChatId},
    config::Secret,
    i18n::t,
};
use serde::Deserialize;
use std::sync::Arc;

pub static KIND: Kind = Kind {
    name: "slack",
    label: "Slack",
    credentials: &[
        Credential {
            key: "bot_token",
            variable: "SLACK_BOT_TOKEN",
            question: |lang| t!(lang, "slack-ask-bot-token"),
            is_secret: true,
        },
        Credential {
            key: "app_token",
            variable: "SLACK_APP_TOKEN",
            question: |lang| t!(lang, "slack-ask-app-token"),
            is_secret: true,
        },
    ],
    advice: |lang| t!(lang, "slack-get-tokens"),
    group_example: "C045EF6GH",
    is_group_id: |id| id.starts_with(['C', 'G']) && id.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit()),
    deerflow: Some(DeerFlow {
        keys: &[("bot_token", "bot_token"), ("app_token", "app_token")],
        switches: &[],
        mention_switch: None,
        address: |channel, chat, thread| Address {
            channel,
            chat: ChatId::new(chat),
            topic: thread.map(str::to_owned),
            is_group: is_group(chat),
        },
    }),
    identify: |settings| Ok(settings.own_keys::<Keys>(&[])?.bot_token),
    open: |id, settings, lang| Ok(Arc::new(Slack::new(id, settings, lang)?)),
};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    pub bot_token: Secret,
    /// It opens the socket, and does nothing else.
    pub app_token: Secret,
    /// A mention in a channel is answered in a thread.
    pub open_threads: bool,
}

impl Default for Keys {
    fn default() -> Self {
        Self { bot_token: Secret::default(), app_token: Secret::default(), open_threads: true }
    }
}
