//! Goal records.

use super::{Plan, Sender, Steering, Time, Usage, Work, Zone, short_id};
use crate::i18n::Lang;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How often the agent may wait within one budget, since a wait uses no continuation.
const MAX_WAITS: u32 = 100;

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
    /// Since the budget was last renewed.
    pub spent: Spent,
    /// Since it was set.
    #[serde(default)]
    pub cost: Cost,
    /// Verdicts in a row that found no progress.
    pub stalls: u32,
    /// The last entry of the history before the goal was set. Evidence comes from after it.
    pub after: i64,
    /// The entries up to this one belong to earlier goals.
    #[serde(default)]
    pub talk_after: i64,
    pub created_at: Time,
    pub updated_at: Time,
    /// Its owner's own, if they have one.
    #[serde(default)]
    pub zone: Option<Zone>,
    /// That of its card, its runs and its ending, whoever sets them going.
    #[serde(default)]
    pub lang: Option<Lang>,
    #[serde(default)]
    pub steering: Steering,
    #[serde(default)]
    pub work: Work,
    /// What is still missing, is needed from a person, stands in the way, or is waited for.
    #[serde(default)]
    pub note: Option<String>,
    #[serde(default)]
    pub outage: Outage,
    #[serde(default)]
    pub closure: Option<Closure>,
    /// A gateway with a loop of its own lacks it, or has an earlier wording.
    #[serde(default)]
    pub needs_mirroring: bool,
}

/// How long the model's provider has been waited for, without a success in between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outage {
    pub failures: u32,
    pub waited: Duration,
}

/// What an ending's state does not say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closure {
    /// By the person of this name, whatever had been checked.
    Accepted(String),
    /// Met by a gateway's own judge, and not verified.
    Reported,
    Replaced,
}

impl Goal {
    /// Saved, and not started.
    pub fn new(plan: Plan, owner: Sender, budget: Budget) -> Self {
        let (steered_by, written_by, spent, steering, work, outage) = Default::default();
        Self {
            id: short_id(),
            plan,
            state: GoalState::Saved,
            owner,
            steered_by,
            written_by,
            budget,
            spent,
            cost: Cost::default(),
            stalls: 0,
            after: 0,
            talk_after: 0,
            created_at: Time::now(),
            updated_at: Time::now(),
            zone: None,
            lang: None,
            steering,
            work,
            note: None,
            outage,
            closure: None,
            needs_mirroring: false,
        }
    }

    /// Its writer has something to do before the next run or verdict.
    pub fn needs_writer(&self) -> bool {
        self.plan.lacks_criteria || self.steering.unweighed().next().is_some()
    }

    /// Since it was set. A goal from before costs were kept has only what its budget counted.
    pub fn tokens(&self) -> u64 {
        self.cost.usage.total().max(self.spent.tokens)
    }

    /// As [`Goal::tokens`].
    pub fn time(&self) -> Duration {
        self.cost.time.max(self.spent.time)
    }

    pub fn is_spent(&self) -> bool {
        self.spent.continuations >= self.budget.continuations || self.is_exhausted()
    }

    /// Whether it may not even go on after a wait.
    pub fn is_exhausted(&self) -> bool {
        self.spent.waits > MAX_WAITS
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
    /// Until a time. It holds no task.
    Waiting(Time, Wait),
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
    /// The verifier found that the agent needs something. The next message takes the goal up again.
    Reply,
    /// All is met but what only a person can tell.
    Opinion,
    /// Someone has said that the result is not right, and is yet to say why.
    Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wait {
    /// The agent asked for it.
    Asked,
    /// The agent's model is away.
    Model,
    /// The verifier's is.
    Verifier,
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
    /// A check cannot be run: the shell is off, or whoever set it may no longer.
    CheckBarred,
}

impl GoalState {
    /// Work on it has begun and has not stopped, though a run may be waiting for a person.
    pub fn is_pursued(self) -> bool {
        matches!(
            self,
            Self::Working | Self::Checking | Self::Waiting(..) | Self::NeedsYou(Need::Approval | Need::Answer)
        )
    }

    /// It is pursued, or will be again without a command.
    pub fn is_active(self) -> bool {
        self.is_pursued() || self.awaits_message()
    }

    /// No run is under way, and a person's next message takes it up again.
    pub fn awaits_message(self) -> bool {
        matches!(self, Self::NeedsYou(Need::Reply | Need::Opinion | Need::Reason))
    }

    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Waiting(..))
    }

    pub fn is_ended(self) -> bool {
        matches!(self, Self::Met | Self::Cleared)
    }

    /// What the API, the audit record and the locales call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Saved => "saved",
            Self::Waiting(..) => "waiting",
            Self::NeedsYou(Need::Reply | Need::Opinion | Need::Reason) => "needs_user",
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
    #[serde(default)]
    pub waits: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub usage: Usage,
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
