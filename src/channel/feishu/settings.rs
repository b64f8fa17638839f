//! The kind, and its own keys in `[channels.NAME]`.

use super::Feishu;
use crate::{
    channel::{Credential, DeerFlow, Kind},
    chat::{Address, ChatId},
    config::{Secret, Text},
    i18n::t,
};
use serde::Deserialize;
use std::sync::Arc;

pub static KIND: Kind = Kind {
    name: "feishu",
    label: "Feishu / Lark",
    credentials: &[
        Credential {
            key: "app_id",
            variable: "FEISHU_APP_ID",
            question: |lang| t!(lang, "feishu-ask-app-id"),
            is_secret: false,
        },
        Credential {
            key: "app_secret",
            variable: "FEISHU_APP_SECRET",
            question: |lang| t!(lang, "feishu-ask-app-secret"),
            is_secret: true,
        },
    ],
    advice: |lang| t!(lang, "feishu-get-app"),
    group_example: "oc_5ad11d72",
    is_group_id: |id| id.starts_with("oc_"),
    deerflow: Some(DeerFlow {
        keys: &[("app_id", "app_id"), ("app_secret", "app_secret"), ("domain", "api_url")],
        switches: &[],
        mention_switch: None,
        // Its topic is the message that began an exchange in a group.
        address: |channel, chat, topic| Address {
            channel,
            chat: ChatId::new(chat),
            topic: None,
            is_group: topic.is_some(),
        },
    }),
    // The bare id would be scrubbed from the console's links in Feishu's errors.
    identify: |settings| Ok(Secret::new(format!("feishu app {}", settings.own_keys::<Keys>(&[])?.app_id()))),
    open: |id, settings, lang| Ok(Arc::new(Feishu::new(id, settings, lang)?)),
};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    app_id: Option<Text>,
    pub app_secret: Secret,
    /// An answer is shown while it is written.
    pub previews: bool,
    /// How many conversations are read on each connection, at a call or two each. `None`: all, unless the gap is brief.
    pub catch_up_chats: Option<usize>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { app_id: None, app_secret: Secret::default(), previews: true, catch_up_chats: None }
    }
}

impl Keys {
    pub fn app_id(&self) -> &str {
        self.app_id.as_deref().unwrap_or_default()
    }
}
