//! The kind, and its own keys in `[channels.NAME]`.

use super::Qq;
use crate::{
    channel::{Credential, DeerFlow, Kind},
    chat::{Address, ChatId},
    config::Secret,
    i18n::t,
};
use serde::Deserialize;
use std::sync::Arc;

pub static KIND: Kind = Kind {
    name: "qq",
    label: "QQ",
    credentials: &[
        Credential { key: "app_id", variable: "QQ_APP_ID", question: |lang| t!(lang, "qq-ask-id"), is_secret: false },
        Credential {
            key: "app_secret",
            variable: "QQ_APP_SECRET",
            question: |lang| t!(lang, "qq-ask-secret"),
            is_secret: true,
        },
    ],
    advice: |lang| t!(lang, "qq-get-credentials"),
    group_example: "F6E5D4C3B2A1F6E5D4C3B2A1F6E5D4C3",
    // An openid, and not the much shorter number that members see.
    is_group_id: |id| id.len() >= 16 && id.chars().all(|c| c.is_ascii_alphanumeric()),
    deerflow: Some(DeerFlow {
        keys: &[("app_id", "app_id"), ("client_secret", "app_secret")],
        switches: &[],
        mention_switch: None,
        // Its keys are `qq:c2c:CHAT:APP:USER` and `qq:group:CHAT:APP:USER`.
        address: |channel, scene, rest| {
            let chat = rest.and_then(|rest| rest.split(':').next()).unwrap_or(scene);
            Address { channel, chat: ChatId::new(chat), topic: None, is_group: scene == "group" }
        },
    }),
    identify: |settings| Ok(settings.own_keys::<Keys>(&[])?.app_id),
    open: |id, settings, lang| Ok(Arc::new(Qq::new(id, settings, lang)?)),
};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    pub app_id: Secret,
    pub app_secret: Secret,
    /// Without them the bot asks for no presses, which QQ may not have granted it.
    pub buttons: bool,
}

impl Default for Keys {
    fn default() -> Self {
        Self { app_id: Secret::default(), app_secret: Secret::default(), buttons: true }
    }
}
