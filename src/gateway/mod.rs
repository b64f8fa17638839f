//! Where runs happen.

mod named;
pub mod remote;

pub use named::{Gateways, NamedGateway};

use crate::{
    access::Place,
    chat::*,
    config::{Reloadable, Settings},
    store::{GatewayThread, Journal, Preferences, Run, StoreError, Thread, ThreadProject, Topic},
};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;

#[async_trait]
pub trait Gateway: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// Makes the thread on the gateway. Safe to repeat.
    async fn create_thread(&self, thread: &GatewayThread) -> Outcome<()>;

    /// Moves a thread of the gateway's default user to `owner`. Safe to repeat.
    async fn hand_over(&self, _thread: &GatewayThread, _owner: &str) -> Outcome<()> {
        Outcome::Done(())
    }

    /// Requests the run, once, with `request.journal.key` attached. On an error it was not requested.
    async fn start(&self, request: &RunRequest) -> Result<Outcome<RunId>, StoreError>;

    /// Looks a run up by its key.
    async fn find(&self, thread: &GatewayThread, key: &RunKey) -> Result<Lookup, Refusal>;

    /// Sees a run through to its end, after a restart too. On `request.stop` it cancels the run.
    ///
    /// The manager has stored the prompt, and stores the answer. Tool calls and results between them are the gateway's
    /// to store, with their events and audit records.
    async fn follow(&self, request: &RunRequest, run: &RunId) -> Result<RunEnd, FollowError>;

    /// What people can see of the thread, and its tools' results.
    async fn transcript(&self, thread: &Thread) -> Result<Result<Transcript, Refusal>, StoreError>;

    /// The gateway's own goals, if it keeps them and runs their loop.
    fn goals(&self) -> Option<&dyn Goals> {
        None
    }

    /// The real folder that holds the thread's work, if that is not in the store.
    fn folder(&self, _thread: &Thread) -> Option<ThreadProject> {
        None
    }

    /// Whether that folder is on another replica's host.
    fn is_elsewhere(&self, _thread: &GatewayThread) -> bool {
        false
    }

    /// Runs a goal's check where the thread's shell runs. Each lane runs one at a time. `None` if there is no such shell.
    async fn run_check(
        &self,
        _journal: &Journal,
        _thread: &Thread,
        _command: &str,
        _settings: &Settings,
    ) -> Result<Option<CheckResult>, StoreError> {
        Ok(None)
    }

    /// Replaces the older history by a summary. False if there was too little of it.
    async fn compact(&self, _journal: &Journal, _thread: &Thread, _model: Option<&str>) -> Result<bool, FollowError> {
        Ok(false)
    }

    /// The names of the gateway's models, modes, agents or enabled skills, or the facts in its memory of `owner`.
    async fn list(&self, _topic: Topic, _owner: Option<&str>) -> Result<Vec<String>, Refusal> {
        Err(Refusal::Unsupported)
    }

    /// The skills that we read for it, as they are now.
    async fn skills(&self, _project: Option<&ThreadProject>) -> Vec<SkillSummary> {
        Vec::new()
    }

    async fn load_skill(&self, _name: &str, _project: Option<&ThreadProject>) -> Option<LoadedSkill> {
        None
    }

    /// Deletes what the gateway keeps of a thread outside the store. Safe to repeat.
    async fn delete_thread(&self, thread: &GatewayThread) -> Outcome<()>;

    fn memory(&self) -> Memory {
        Memory::Absent
    }

    /// Empties the gateway's memory of `owner`, and is refused where others share it. Safe to repeat.
    async fn delete_memory(&self, _owner: &str) -> Outcome<()> {
        Outcome::Refused(Refusal::Unsupported)
    }
}

#[async_trait]
pub trait Goals: Send + Sync {
    async fn get(&self, thread: &GatewayThread) -> Result<Option<RemoteGoal>, Refusal>;
    async fn put(&self, thread: &GatewayThread, objective: &str, continuations: u32) -> Outcome<RemoteGoal>;
    async fn delete(&self, thread: &GatewayThread) -> Outcome<()>;
    /// Has the gateway write and save a goal, within `synthesis_timeout`. `Unsupported` if it lacks the route.
    async fn write_from_chat(&self, thread: &GatewayThread, guidance: Option<&str>) -> Outcome<RemoteGoal>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    /// The store's history is the thread itself: it can be restored and compacted, and our models answer.
    pub is_local: bool,
    /// It works on this host: it can enter a project, and puts its calls to our policy under our tools' names.
    pub works_here: bool,
    /// It has models and commands of its own.
    pub has_models: bool,
    /// It also has memory and agents.
    pub has_catalog: bool,
}

/// What a gateway remembers beyond its threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Absent,
    PerOwner,
    /// All conversations are one user there.
    Shared,
}

/// The result of a write.
#[derive(Clone, Debug)]
pub enum Outcome<T> {
    Done(T),
    /// It certainly had no effect.
    Refused(Refusal),
    /// It may have had its effect, or may yet.
    Unknown,
}

/// The gateway's own words are logged where they arrive, and go no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the gateway cannot be reached")]
    Unreachable,
    #[error("the gateway denied the request")]
    Denied,
    #[error("the thread has a run in flight")]
    Busy,
    #[error("the gateway does not know the thread")]
    ThreadMissing,
    #[error("the gateway has no such route")]
    Unsupported,
    #[error("the gateway refused the request")]
    Invalid,
    #[error("the gateway saved no goal: {0:?}")]
    Goal(GoalRefusal),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunId(pub String);

#[derive(Clone, Debug)]
pub enum Lookup {
    Found(RunId),
    Absent { is_thread_idle: bool },
}

pub struct RunRequest {
    pub journal: Journal,
    pub run: Run,
    /// As it stood when the run started, or was taken up again.
    pub thread: Thread,
    pub preferences: Preferences,
    pub place: Place,
    /// Whose remembered facts it has.
    pub memory_chat: ConversationId,
    /// The conversation may have left a thread.
    pub has_earlier_threads: bool,
    /// For whatever must obey a reload at once: rights and limits.
    pub settings: Reloadable<Settings>,
    /// Never blocks. Text given to it is already free of reasoning.
    pub progress: Arc<dyn Fn(Progress) + Send + Sync>,
    pub stop: CancellationToken,
}

#[derive(Clone, Debug)]
pub struct RunEnd {
    pub ending: Ending,
    /// What the agent said before the ending's own text, oldest first. The gateway has stored it.
    pub earlier: Vec<String>,
    /// Files for the user, already in the store.
    pub files: Vec<File>,
    pub notices: Vec<Notice>,
    /// What a gateway reports each time that the run is followed. On the meter, it would count each time.
    pub unmetered: Usage,
}

impl From<Ending> for RunEnd {
    fn from(ending: Ending) -> Self {
        Self { ending, earlier: Vec::new(), files: Vec::new(), notices: Vec::new(), unmetered: Usage::default() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The text may be empty.
    Answered(Answer),
    Paused(Interrupt),
    Cancelled,
    Failed(Failure),
    /// A goal's run has made way for a message that may steer it.
    Yielded,
    /// A goal's run has asked to go on later.
    Waiting {
        until: Time,
        reason: Option<String>,
    },
    /// A goal's run has lost its model for now.
    Outage {
        failure: Failure,
        retry_after: Duration,
        made_steps: bool,
    },
}

/// Something that the user should be told beside the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    CannotSeeImages,
    /// No summary could be had, so the oldest turns were dropped.
    HistoryDropped,
    UsedFallback,
    /// The answer reached the output limit.
    Truncated,
    /// A file did not reach the agent, or did not come back from it.
    FileLost,
    /// So many of the files that were named are not sent, since there are too many.
    FilesLeftOut(usize),
    /// The gateway marked the run as failed, although it answered.
    AnsweredWithError,
    /// A coding agent has begun a new session in this thread.
    SessionReplaced,
}

#[derive(Debug, thiserror::Error)]
pub enum FollowError {
    #[error(transparent)]
    Store(#[from] StoreError),
    /// How the run stands is unknown for now. The manager looks again later.
    #[error("the gateway cannot be reached")]
    Unreachable,
    /// Only from `compact`.
    #[error("the model failed: {0:?}")]
    Model(Failure),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RemoteGoal {
    pub objective: String,
    /// As the gateway writes it. It tells one goal from the next.
    pub created_at: String,
    pub continuations: u32,
    /// Where the gateway's loop has left it, if that has stood down.
    pub stood_down: Option<GoalState>,
}

impl RemoteGoal {
    /// The gateway collapses white space.
    pub fn has_objective(&self, objective: &str) -> bool {
        self.objective.split_whitespace().eq(objective.split_whitespace())
    }
}
