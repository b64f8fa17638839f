//! A turn is a state machine: its job changes with each stored step until it is removed.

use crate::{chat::*, i18n::Lang};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lane {
    /// First in, first out.
    Work,
    /// Timers, and commands that need the network but must not wait behind a run.
    Errand,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Queue {
    pub turns: Vec<Turn>,
    pub(super) claim: Option<Claim>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Claim {
    pub owner: String,
    pub key: RunKey,
}

impl Queue {
    /// How many messages and commands of people's have not been taken up yet.
    pub fn waiting(&self) -> usize {
        let claimed = self.claim.as_ref().map(|claim| &claim.key);
        let size = |turn: &Turn| match &turn.job {
            Job::Chat { messages, .. } => messages.len(),
            job => usize::from(!job.is_chore() && !job.is_continuation() && !matches!(job, Job::Run(_))),
        };
        self.turns.iter().filter(|turn| Some(&turn.key) != claimed).map(size).sum()
    }

    /// The turn that a worker has, or had when its process died.
    pub fn claimed(&self) -> Option<&Turn> {
        let claim = self.claim.as_ref()?;
        self.turns.iter().find(|turn| turn.key == claim.key)
    }
}

/// Whom a turn serves. It is fixed at admission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub request: RequestId,
    pub sender: Sender,
    pub is_admin: bool,
    pub address: Address,
    pub message_id: Option<MessageId>,
    pub lang: Lang,
    pub admitted_at: Time,
}

impl Origin {
    /// Among other people, an answer points at its question.
    pub fn reply_to(&self) -> Option<MessageId> {
        self.message_id.clone().filter(|_| self.address.is_group)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub key: RunKey,
    pub origin: Origin,
    pub epoch: u64,
    pub job: Job,
    pub due: Time,
    /// How often a process has died holding it.
    pub crashes: u32,
    pub is_stopped: bool,
    pub usage: Usage,
}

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
    Run(Run),
    Judge {
        goal_revision: u64,
    },
    /// Writes a goal from the conversation.
    Synthesize {
        brief: Brief,
    },
    /// Saves a goal, on the backend too if it keeps goals.
    SaveGoal(GoalOrder),
    Compact,
    /// Removes the backend's copy of a goal.
    DropGoal {
        thread: ThreadId,
    },
    /// Shows the goal as the backend has it.
    ShowGoal,
    AwaitGoal(LateGoal),
    /// Approves or denies a pairing code.
    Pair {
        code: String,
        approve: bool,
    },
    Expire {
        pause: PauseId,
    },
    /// Asks the backend about itself.
    Inquire {
        topic: Topic,
    },
    /// Takes one of the backend's models or agents, if it has one of that name. `None` is the default one.
    Choose {
        topic: Topic,
        name: Option<String>,
        /// An agent that `/bootstrap` is about to make, and so is not looked for.
        is_new: bool,
    },
    /// A command that may be one of the backend's skills.
    Skill {
        name: String,
        text: String,
        suggestion: Option<String>,
    },
    /// Deletes threads on the backend.
    Erase {
        threads: Vec<super::BackendThread>,
    },
    /// Empties the backend's memory of this conversation.
    EraseMemory {
        /// Someone has been told that it is gone, and must hear if it is not.
        is_promised: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Models,
    Memory,
    Agents,
    Skills,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Prompt(Prompt),
    Resume { interrupt: Box<Interrupt>, response: Response },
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub thread: ThreadId,
    pub input: Input,
    pub mode: RunMode,
    pub started_at: Time,
    /// When it was last requested, or its request was last seen to have no answer.
    pub asked_at: Time,
    pub requests: u32,
    /// The history's head before this run added to it.
    pub after: i64,
    /// The user has been told that it may still be running.
    pub is_doubted: bool,
    /// The message that shows its progress, to be deleted if the process dies.
    pub preview: Option<MessageId>,
    /// The gateway's notes on how far it got. Only it looks inside.
    pub notes: Value,
}

impl Run {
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
}

impl Job {
    pub fn is_continuation(&self) -> bool {
        matches!(self, Self::Ask { mode: RunMode::Continuation { .. }, .. })
    }

    /// Nobody is waiting for it to end.
    pub fn is_chore(&self) -> bool {
        matches!(
            self,
            Self::DropGoal { .. }
                | Self::AwaitGoal(_)
                | Self::Expire { .. }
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
}

impl GoalOrder {
    pub fn new(plan: Plan, files: Vec<File>, start: bool) -> Self {
        Self { plan, attachments: Vec::new(), files, continuations: None, start, is_resumed: false }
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
    /// The backend writes the goal. This is when its earlier one was made, if it had one.
    Backend(Option<String>),
    /// We write it, from this many messages.
    Heard(i64),
}
