//! A run that waits for a person.

use super::{Authority, BlobId, ConversationId, PauseId, Time, ToolCall, UserId};
use crate::i18n::Lang;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;

/// A platform has a clock of its own, and may count whole seconds.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

/// Added to a call that is asked about: the files that it has been found to write. No model may give it.
pub const WRITES_ARGUMENT: &str = "writes";

/// A coding agent's edit, as a unified diff.
pub const PATCH_ARGUMENT: &str = "patch";

/// What a run stopped to ask.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interrupt {
    pub ask: Ask,
    /// Whatever the gateway needs to go on. Only it looks inside.
    pub token: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    Approval { call: ToolCall, admin_only: bool },
    Question { text: String, options: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    pub id: PauseId,
    pub interrupt: Interrupt,
    pub authority: Authority,
    pub span: EntrySpan,
    /// The workspace as it was when the request was made.
    pub workspace: Option<BlobId>,
    /// Other people's turns may go on meanwhile, with this one's entries set aside.
    pub can_step_aside: bool,
    /// Its card has gone to the admins too.
    pub is_relayed: bool,
    pub created_at: Time,
    /// Only approvals expire.
    pub expires_at: Option<Time>,
    /// How long an approval stays open once it has been shown.
    #[serde(default)]
    pub lasts: Duration,
    /// The replies that ask it of those who can respond. Nobody has seen it while all of them are owed.
    #[serde(default)]
    pub replies: Vec<ReplyKey>,
    /// That of the conversation's newest message or turn when it was asked. It moves on until a question is shown.
    #[serde(default)]
    pub position: i64,
    /// Its run's.
    #[serde(default)]
    pub lang: Option<Lang>,
    /// A remote gateway has had another message since, so it no longer waits for the answer.
    #[serde(default)]
    pub is_overtaken: bool,
}

/// A reply's place in the outbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplyKey {
    pub conversation: ConversationId,
    pub position: i64,
}

/// The entries of one turn: those from after `after` up to `head`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntrySpan {
    pub after: i64,
    pub head: i64,
}

impl Pause {
    /// Whether `sender`'s turns have to wait until it is decided.
    pub fn holds(&self, sender: &UserId) -> bool {
        self.is_approval() && (!self.can_step_aside || self.authority.requester.id == *sender)
    }

    /// Whether it is a question that was asked before the message at `position` was sent.
    pub fn is_asked_before(&self, position: i64, waited_since: Option<Time>) -> bool {
        !self.is_approval()
            && self.position < position
            && waited_since.is_none_or(|sent_at| self.created_at.since(sent_at) <= CLOCK_SLACK)
    }

    pub fn is_approval(&self) -> bool {
        matches!(self.interrupt.ask, Ask::Approval { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Decision {
    Approve,
    Reject,
    AlwaysApprove,
    AlwaysReject,
    /// Approves this fetch, and later ones from the same site.
    AllowSite,
}

impl Decision {
    pub fn is_lasting(self) -> bool {
        matches!(self, Self::AlwaysApprove | Self::AlwaysReject | Self::AllowSite)
    }

    pub fn approves(self) -> bool {
        matches!(self, Self::Approve | Self::AlwaysApprove | Self::AllowSite)
    }
}

/// A person's response to an [`Ask`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Approved,
    Rejected { reason: Option<String> },
    Answered { text: String, option: Option<usize> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalStatus {
    Pending,
    Approved,
    Rejected,
    Expired,
}

/// The lasting record of an approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub id: PauseId,
    pub call: ToolCall,
    pub status: ApprovalStatus,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub decided_by: Option<String>,
    pub decided_at: Option<Time>,
    pub comment: Option<String>,
}

impl Approval {
    pub fn pending(pause: &Pause, call: &ToolCall) -> Self {
        let (id, created_at, expires_at) = (pause.id.clone(), pause.created_at, pause.expires_at);
        let (call, status) = (call.clone(), ApprovalStatus::Pending);
        Self { id, call, status, created_at, expires_at, decided_by: None, decided_at: None, comment: None }
    }
}
