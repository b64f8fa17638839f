//! Goal records.

use super::{Sender, Time};
use serde::{Deserialize, Serialize};
use std::time::Duration;

pub const MAX_OBJECTIVE_CHARS: usize = 4000;
pub const MAX_HINT_CHARS: usize = 500;

/// What is to be done, and how to tell that it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub objective: String,
    pub criteria: Vec<Criterion>,
}

impl Plan {
    /// A plan whose one criterion is the objective itself.
    pub fn of(objective: &str) -> Self {
        let criterion = Criterion { text: objective.to_owned(), is_action: false, evidence: None };
        Self { objective: objective.to_owned(), criteria: vec![criterion] }
    }

    pub fn names_file(&self, path: &str) -> bool {
        names_file(&self.objective, path) || self.criteria.iter().any(|criterion| names_file(&criterion.text, path))
    }
}

/// Whether `text` has the last part of `path`. Chinese runs on without spaces, so only ASCII can be part of a longer name.
pub fn names_file(text: &str, path: &str) -> bool {
    let (text, name) = (text.to_lowercase(), path.rsplit('/').next().unwrap_or(path).to_lowercase());
    let goes_on = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    text.match_indices(&name).any(|(at, _)| {
        let after = &text[at + name.len()..];
        !text[..at].ends_with(goes_on) && !after.strip_prefix('.').unwrap_or(after).starts_with(goes_on)
    })
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Criterion {
    pub text: String,
    /// Only a tool's result can show that it is met.
    pub is_action: bool,
    /// The quote that shows it met.
    pub evidence: Option<String>,
}

/// Only `goal::advance` changes its state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub id: String,
    pub plan: Plan,
    pub state: GoalState,
    pub owner: Sender,
    /// Others who wrote its draft, or have spoken in its thread since it was set.
    pub steered_by: Vec<Sender>,
    /// Others from whose talk it was written, until an admin has read it and let it run unattended.
    #[serde(default)]
    pub written_by: Vec<Sender>,
    pub budget: Budget,
    pub spent: Spent,
    /// Verdicts in a row that found no progress.
    pub stalls: u32,
    /// The last entry of the history before the goal was set. Evidence comes from after it.
    pub after: i64,
    pub created_at: Time,
    pub updated_at: Time,
}

impl Goal {
    pub fn is_spent(&self) -> bool {
        self.spent.continuations >= self.budget.continuations
            || self.budget.tokens.is_some_and(|limit| self.spent.tokens >= limit)
            || self.time_left().is_some_and(|left| left.is_zero())
    }

    pub fn time_left(&self) -> Option<Duration> {
        Some(self.budget.time?.saturating_sub(self.spent.time))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalState {
    /// Not started yet.
    Saved,
    Working,
    Checking,
    NeedsYou(Need),
    Paused(Halt),
    Met,
    /// Or replaced by another.
    Cleared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// A run waits for this.
    Approval,
    /// A run waits for the answer to its question.
    Answer,
    /// The judge found that the agent needs something. The next message takes the goal up again.
    Reply,
}

/// Why work on a goal stopped short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Halt {
    #[strum(serialize = "paused")]
    Requested,
    Blocked,
    OutOfBudget,
    NoProgress,
    /// No readable verdict could be had.
    Unjudged,
    RunFailed,
    ApprovalExpired,
}

impl GoalState {
    /// Work on it has begun and has not stopped, though a run may be waiting for a person.
    pub fn is_pursued(self) -> bool {
        matches!(self, Self::Working | Self::Checking | Self::NeedsYou(Need::Approval | Need::Answer))
    }

    /// It is pursued, or will be again without a command.
    pub fn is_active(self) -> bool {
        self.is_pursued() || self == Self::NeedsYou(Need::Reply)
    }

    pub fn is_ended(self) -> bool {
        matches!(self, Self::Met | Self::Cleared)
    }

    /// What the API, the audit record and the locales call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Saved => "saved",
            Self::NeedsYou(Need::Reply) => "needs_user",
            Self::Working | Self::Checking | Self::NeedsYou(_) => "running",
            Self::Paused(halt) => halt.into(),
            Self::Met => "met",
            Self::Cleared => "cleared",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    pub continuations: u32,
    pub tokens: Option<u64>,
    pub time: Option<Duration>,
}

impl Budget {
    pub fn within(self, ceiling: Self) -> Self {
        Self {
            continuations: self.continuations.min(ceiling.continuations),
            tokens: self.tokens.into_iter().chain(ceiling.tokens).min(),
            time: self.time.into_iter().chain(ceiling.time).min(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spent {
    pub continuations: u32,
    pub tokens: u64,
    pub time: Duration,
}

/// Why no goal was written or saved. Each has a fixed reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalRefusal {
    NoThread,
    Busy,
    PendingClarification,
    ApprovalPending,
    NoContext,
    Unclear,
    GoalChanged,
    ModelDenied,
    SynthesisFailed,
    /// The gateway cannot write goals, and no `[model]` is set.
    NoModel,
    Unreachable,
    /// The gateway would not take the goal.
    Rejected,
    OverBudget,
}

impl From<super::Awaits> for GoalRefusal {
    fn from(awaits: super::Awaits) -> Self {
        match awaits {
            super::Awaits::Run => Self::Busy,
            super::Awaits::Answer => Self::PendingClarification,
            super::Awaits::Approval => Self::ApprovalPending,
        }
    }
}
