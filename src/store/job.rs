//! What a turn is to do next.

use crate::chat::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    /// Messages of one sender, with their files still on the platform.
    Chat {
        messages: Vec<Message>,
        mode: RunMode,
    },
    /// Ready to start.
    Ask {
        input: Input,
        mode: RunMode,
    },
    /// Its key is committed: the run may exist.
    Run(Box<Run>),
    Judge {
        goal_revision: u64,
    },
    /// Ends a goal's wait, when it is due.
    Wake {
        /// Whoever asked for the work is still waiting for its end.
        holds_request: bool,
    },
    /// Writes the criteria of an objective that has been reworded.
    WriteCriteria,
    /// Runs a check that has just been set, to see whether it already passes.
    TryCheck {
        command: String,
    },
    /// Writes a goal from the conversation.
    Synthesize {
        brief: Brief,
    },
    /// Saves a goal, on the gateway too if it keeps goals.
    SaveGoal(GoalOrder),
    Compact,
    /// Removes the gateway's copy of a goal.
    DropGoal {
        thread: ThreadId,
    },
    /// Shows the goal as the gateway has it.
    ShowGoal,
    AwaitGoal(LateGoal),
    /// Approves or denies a pairing code.
    Pair {
        code: String,
        approve: bool,
    },
    /// Takes back what pairing gave.
    Revoke {
        user: UserId,
    },
    /// Ends the work of everyone here who may no longer use the bot.
    CheckAccess,
    /// Sends an approval's card to the admins, or closes it there once it is decided.
    RelayApproval {
        pause: PauseId,
        requester: Sender,
    },
    /// Takes an admin's decision to the conversation that waits for it.
    RelayDecision(RelayedDecision),
    /// Introduces the bot to a group, unless that has only got a new id.
    Greet {
        text: String,
    },
    /// Tells the sender how many further messages were refused after the one that got a reply.
    ReportSkipped {
        count: usize,
    },
    ReportUnreadable,
    ReportUndelivered(super::Undelivered),
    Expire {
        pause: PauseId,
    },
    Schedule(super::ScheduleJob),
    ToScheduledRun(ConversationId, super::RunInput),
    /// Asks the gateway about itself.
    Inquire {
        topic: Topic,
    },
    /// Takes one of the gateway's models or agents, if it has one of that name. `None` is the default one.
    Choose {
        topic: Topic,
        name: Option<String>,
        /// An agent that `/bootstrap` is about to make, and so is not looked for.
        is_new: bool,
    },
    /// A command that may be one of the gateway's skills.
    Skill {
        name: String,
        text: String,
        suggestion: Option<String>,
    },
    /// Deletes threads on the gateway.
    Erase {
        threads: Vec<super::GatewayThread>,
    },
    /// Empties the gateway's memory of this conversation.
    EraseMemory {
        gateway: GatewayId,
        /// Someone has been told that it is gone, and must hear if it is not.
        is_promised: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Models,
    Modes,
    Memory,
    Agents,
    Skills,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Prompt(Prompt),
    Resume {
        interrupt: Box<Interrupt>,
        response: Response,
        authority: Box<Authority>,
        span: EntrySpan,
        workspace: Option<BlobId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunMode {
    Chat,
    Bootstrap,
    /// A goal's first run, or its first after a pause.
    GoalStart {
        revision: u64,
    },
    Continuation {
        revision: u64,
    },
    /// A goal's first run after a wait.
    AfterWait {
        revision: u64,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub thread: ThreadId,
    pub input: Input,
    pub mode: RunMode,
    pub authority: Authority,
    pub started_at: Time,
    /// When it was last requested, or its request was last seen to have no answer.
    pub asked_at: Time,
    pub requests: u32,
    /// The history's head before this run added to it.
    pub after: i64,
    /// The user has been told that it may still be running.
    pub is_doubted: bool,
    /// The message that shows its progress, until a step hands it to a reply or has it deleted.
    pub preview: Option<MessageId>,
    /// The gateway's notes on how far it got. Only it looks inside.
    pub notes: Value,
    /// What it has changed in the chat's memory. The chat is told when it ends.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memory_changes: Vec<MemoryChange>,
}

impl RunMode {
    /// The goal that the run is made for, if it is made for one.
    pub fn goal_revision(self) -> Option<u64> {
        match self {
            Self::GoalStart { revision } | Self::Continuation { revision } | Self::AfterWait { revision } => {
                Some(revision)
            }
            Self::Chat | Self::Bootstrap => None,
        }
    }
}

impl Run {
    pub fn new(thread: ThreadId, input: Input, mode: RunMode, authority: Authority, after: i64) -> Self {
        let (started_at, asked_at, notes) = (Time::now(), Time::now(), Value::Null);
        Self {
            thread,
            input,
            mode,
            authority,
            started_at,
            asked_at,
            requests: 1,
            after,
            is_doubted: false,
            preview: None,
            notes,
            memory_changes: Vec::new(),
        }
    }

    pub fn took(&self) -> Duration {
        Time::now().since(self.started_at)
    }
}

/// What a goal is to be written from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Brief {
    pub hint: Option<String>,
    /// The message that the command replied to.
    pub from: Option<Box<Quote>>,
    /// The draft that `hint` amends.
    pub amends: Option<String>,
    pub as_draft: bool,
    /// False for the API's goal routes.
    pub start: bool,
    pub files: Vec<File>,
    /// Who has asked for the draft or amended it.
    pub authors: Vec<Sender>,
    /// Whose talk it is written from, in a group.
    #[serde(default)]
    pub speakers: Vec<Sender>,
    /// Some of that was overheard, forwarded or quoted.
    #[serde(default)]
    pub has_outside_text: bool,
}

impl Brief {
    pub fn into_order(self, plan: Plan) -> GoalOrder {
        GoalOrder {
            files: self.files,
            authors: self.authors,
            speakers: self.speakers,
            has_outside_text: self.has_outside_text,
            ..GoalOrder::new(plan, self.start)
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RelayedDecision {
    pub conversation: ConversationId,
    pub pause: PauseId,
    pub decision: Decision,
    pub comment: Option<String>,
}

impl Job {
    pub fn begins_run_at_once(&self) -> bool {
        matches!(self, Self::Chat { .. } | Self::Ask { .. })
    }

    pub fn is_expiry_of(&self, id: &PauseId) -> bool {
        matches!(self, Self::Expire { pause } if pause == id)
    }

    pub fn is_continuation(&self) -> bool {
        matches!(self, Self::Ask { mode: RunMode::Continuation { .. } | RunMode::AfterWait { .. }, .. })
    }

    pub fn brings_goal(&self) -> bool {
        match self {
            Self::SaveGoal(order) => !order.is_resumed,
            Self::Synthesize { brief } => !brief.as_draft,
            _ => false,
        }
    }

    pub fn is_wake(&self) -> bool {
        matches!(self, Self::Wake { .. })
    }

    /// Its request does not end before it does.
    pub fn holds_request(&self) -> bool {
        !self.is_housekeeping() || matches!(self, Self::Wake { holds_request: true })
    }

    /// Nobody is waiting for it to end.
    pub fn is_housekeeping(&self) -> bool {
        matches!(
            self,
            Self::DropGoal { .. }
                | Self::AwaitGoal(_)
                | Self::Wake { .. }
                | Self::WriteCriteria
                | Self::Expire { .. }
                | Self::CheckAccess
                | Self::RelayApproval { .. }
                | Self::Greet { .. }
                | Self::ReportSkipped { .. }
                | Self::Schedule(_)
                | Self::ReportUnreadable
                | Self::ReportUndelivered(_)
                | Self::Erase { .. }
                | Self::EraseMemory { .. }
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GoalOrder {
    pub plan: Plan,
    /// Files for its run that are still on the platform.
    pub attachments: Vec<Attachment>,
    pub files: Vec<File>,
    /// In place of the conversation's budget of turns.
    pub continuations: Option<u32>,
    pub start: bool,
    /// The thread's goal is taken up again, not replaced.
    pub is_resumed: bool,
    /// Who wrote its draft.
    pub authors: Vec<Sender>,
    /// Whose talk it was written from.
    #[serde(default)]
    pub speakers: Vec<Sender>,
    /// See [`Brief::has_outside_text`].
    #[serde(default)]
    pub has_outside_text: bool,
}

impl GoalOrder {
    pub fn new(plan: Plan, start: bool) -> Self {
        let (attachments, files, authors, speakers) = Default::default();
        Self {
            plan,
            attachments,
            files,
            continuations: None,
            start,
            is_resumed: false,
            authors,
            speakers,
            has_outside_text: false,
        }
    }
}

/// A synthesis that timed out, and is followed up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LateGoal {
    pub thread: ThreadId,
    pub brief: Brief,
    pub baseline: Baseline,
    pub goal_revision: u64,
    pub until: Time,
}

/// How things stood when a synthesis began.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Baseline {
    /// The gateway writes the goal. This is when its earlier one was made, if it had one.
    Gateway(Option<String>),
    /// We write it, from this many messages.
    Heard(i64),
}
