//! A run that waits for a person.

use super::{PauseId, Sender, Time, ToolCall};
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    pub requester: Sender,
    pub requester_is_admin: bool,
    pub created_at: Time,
    /// Only approvals expire.
    pub expires_at: Option<Time>,
}

impl Pause {
    pub fn is_approval(&self) -> bool {
        matches!(self.interrupt.ask, Ask::Approval { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approve,
    Reject,
    AlwaysApprove,
    AlwaysReject,
}

impl Decision {
    pub fn approves(self) -> bool {
        matches!(self, Self::Approve | Self::AlwaysApprove)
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
