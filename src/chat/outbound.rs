//! What the manager hands to delivery.

use super::{Address, CardId, Decision, File, GatewayId, MessageId, PauseId};
use crate::i18n::Lang;
use serde::{Deserialize, Serialize};

/// A final message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outbound {
    pub address: Address,
    /// The language of anything that delivery adds.
    pub lang: Lang,
    pub text: String,
    /// True for a model's answer. Our own words are plain, so that nothing quoted in them is ever parsed.
    pub is_markdown: bool,
    pub buttons: Vec<Button>,
    pub files: Vec<File>,
    pub reply_to: Option<MessageId>,
    /// The preview that becomes this message.
    pub replaces: Option<MessageId>,
    /// The first message with this id is sent; later ones edit it.
    pub card: Option<CardId>,
}

impl Outbound {
    pub fn plain(address: Address, lang: Lang, text: String) -> Self {
        let (buttons, files) = (Vec::new(), Vec::new());
        Self { address, lang, text, is_markdown: false, buttons, files, reply_to: None, replaces: None, card: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    pub action: Action,
}

/// What pressing a button does. Each names its object, so that a stale button cannot act on a newer one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Decide(PauseId, Decision),
    #[serde(rename = "pick")]
    Choose(PauseId, usize),
    Goal(String, GoalAction),
    /// Starts (true) or cancels a draft.
    Draft(String, bool),
    /// Approves (true) or denies a pairing code.
    Pair(String, bool),
    Forget(String),
    Thread(String),
    Model(usize),
    Gateway(GatewayId),
    Project(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalAction {
    Pause,
    Resume,
    Clear,
    Unattended,
}

impl Action {
    /// At most 64 bytes, the smallest limit among the platforms.
    pub fn encode(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn decode(data: &str) -> Option<Self> {
        serde_json::from_str(data).ok()
    }
}
