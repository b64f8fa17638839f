//! What the manager hands to delivery.

use super::{
    Address, Cadence, CardId, ConversationId, Decision, File, GatewayId, MessageId, PauseId, ScheduleAction,
    ScheduleId, Sender, UserId,
};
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
    /// The preview that it ends. That becomes this message if nobody has to be notified anew, and is deleted otherwise.
    pub replaces: Option<MessageId>,
    /// The first message with this id is sent; later ones edit it.
    pub card: Option<CardId>,
    /// Nothing of it rings. Otherwise its first part or file does, and no other.
    #[serde(default)]
    pub is_silent: bool,
    /// Who must see it. It never takes a preview's place, and in a group it begins with a mention of them.
    #[serde(default)]
    pub mention: Option<Sender>,
    /// Whether the card is to be pinned, where the bot may. `None` leaves it as it is.
    #[serde(default)]
    pub pin: Option<bool>,
    /// Who hears in private if a group refuses it.
    #[serde(default)]
    pub asker: Option<UserId>,
    #[serde(default)]
    pub failure_notice: Option<FailureNotice>,
    /// More follows much later, so delivery adds what the platform cannot promise of that.
    #[serde(default)]
    pub announces_work: bool,
}

/// Marks a message that tells of an undelivered reply. Where one fails, the next in this order is tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureNotice {
    InChat,
    /// With the conversation that the reply was for.
    ToAsker(ConversationId),
    ToAdmin,
}

impl Outbound {
    pub fn plain(address: Address, lang: Lang, text: String) -> Self {
        Self {
            address,
            lang,
            text,
            is_markdown: false,
            buttons: Vec::new(),
            files: Vec::new(),
            reply_to: None,
            replaces: None,
            card: None,
            is_silent: false,
            mention: None,
            pin: None,
            asker: None,
            failure_notice: None,
            announces_work: false,
        }
    }

    /// A state of a card that nobody has to notice.
    pub fn is_card_in_passing(&self) -> bool {
        self.card.is_some() && self.is_silent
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
    DropMemory(String),
    Thread(String),
    Model(usize),
    Gateway(GatewayId),
    Project(String),
    Schedule(ScheduleId, ScheduleAction),
    /// Repeats a goal, or without a cadence asks for one.
    Repeat(String, Option<Cadence>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalAction {
    Pause,
    Resume,
    Clear,
    Unattended,
    /// What only a person can tell is so.
    Confirm,
    NotRight,
    AcceptCheck,
    /// From the list of goals.
    TakeUp,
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
