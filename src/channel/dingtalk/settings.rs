//! The kind, and its own keys in `[channels.NAME]`.

use super::DingTalk;
use crate::{
    channel::{Credential, DeerFlow, Kind},
    chat::{Address, ChatId},
    config::{Secret, Text},
    i18n::t,
};
use serde::Deserialize;
use std::sync::Arc;

pub static KIND: Kind = Kind {
    name: "dingtalk",
    label: "DingTalk",
    credentials: &[
        Credential {
            key: "client_id",
            variable: "DINGTALK_CLIENT_ID",
            question: |lang| t!(lang, "dingtalk-ask-id"),
            is_secret: false,
        },
        Credential {
            key: "client_secret",
            variable: "DINGTALK_CLIENT_SECRET",
            question: |lang| t!(lang, "dingtalk-ask-secret"),
            is_secret: true,
        },
    ],
    advice: |lang| t!(lang, "dingtalk-get-credentials"),
    group_example: "cidAb1Cd2Ef3==",
    is_group_id: |id| id.starts_with("cid"),
    deerflow: Some(DeerFlow {
        keys: &[("client_id", "client_id"), ("client_secret", "client_secret")],
        switches: &[],
        mention_switch: None,
        // Its topic is the message that began an exchange, and only groups have one.
        address: |channel, chat, topic| Address {
            channel,
            chat: ChatId::new(chat),
            topic: None,
            is_group: topic.is_some(),
        },
    }),
    // As a `Secret`, the id would be scrubbed from the texts that name the bot.
    identify: |settings| Ok(settings.own_keys::<Keys>(&[])?.client_secret),
    open: |id, settings, lang| Ok(Arc::new(DingTalk::new(id, settings, lang)?)),
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    pub client_id: Option<Text>,
    pub client_secret: Secret,
    /// Goals and approvals get a card. It is off at first, since each edit draws on the monthly quota.
    pub cards: bool,
    /// An answer grows in a card. This turns `cards` on too.
    pub previews: bool,
}
