//! A conversation's live state, which is read and written whole.

use super::{Job, Lane, Queue, Result, Store, Turn, decode, decode_all};
use crate::{chat::*, config::ApprovalMode, i18n::Lang};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conversation {
    pub id: ConversationId,
    pub address: Address,
    /// The language of the last message, for replies that answer nobody.
    pub lang: Lang,
    pub created_at: Time,
    pub updated_at: Time,
    /// Raised whenever the binding changes. A turn starts only under the epoch that it was admitted in.
    pub epoch: u64,
    pub thread: Option<Thread>,
    pub work: Queue,
    pub errands: Queue,
    pub preferences: Preferences,
    /// The user that an imported private chat already was on the backend.
    #[serde(default)]
    pub imported_user: Option<String>,
    /// An imported thread of it has run as the backend's default user, whose memory is not ours to empty.
    #[serde(default)]
    pub has_shared_memory: bool,
    /// Set for a conversation of the HTTP API.
    pub session: Option<Session>,
    pub is_listening: bool,
    pub draft: Option<Draft>,
    /// The id on the button that confirms `/forget`.
    pub forget_offer: Option<String>,
    /// Where a channel catches up from.
    pub last_message: Option<MessageId>,
    /// Counts messages, overheard ones too, so that a goal's writer can tell that it was overtaken.
    pub messages_heard: i64,
    pub usage: Usage,
    pub(super) last_event: i64,
    pub(super) last_reply: i64,
}

/// What survives `/new`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Preferences {
    pub model: Option<String>,
    pub instructions: Option<String>,
    pub approval_mode: Option<ApprovalMode>,
    /// The backend's agent for new threads.
    pub agent: Option<String>,
    pub budget: Option<Budget>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Session {
    pub has_ended: bool,
    pub metadata: Map<String, Value>,
    /// Set if a completion that named no session made it: a digest of whom the request said it was for.
    #[serde(default)]
    pub stateless_caller: Option<String>,
    #[serde(default)]
    pub metrics: super::SessionMetrics,
}

/// A goal that is saved only when someone starts it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub id: String,
    pub plan: Plan,
    pub author: Sender,
    pub brief: super::Brief,
    /// `None` once people have been told that the conversation has moved on.
    pub messages_heard: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thread {
    pub id: ThreadId,
    pub created_at: Time,
    /// The start of its first message.
    pub title: String,
    pub backend: BackendThread,
    pub view: View,
    pub goal: Option<Goal>,
    /// Raised whenever the goal is set, cleared, paused or restored, which voids the work queued for it.
    pub goal_revision: u64,
    pub pause: Option<Pause>,
    /// Tools that are always approved (true) or always rejected here.
    pub rules: BTreeMap<String, bool>,
    /// Approvals that rules and grants have decided for a backend since a person last spoke.
    pub standing_decisions: u32,
    pub last_seq: i64,
    pub(super) last_checkpoint: i64,
    /// The checkpoint that the thread stands on, which a restore moves back.
    pub checkpoint: i64,
}

/// How a remote backend knows a thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BackendThread {
    pub id: String,
    /// The one identity under which it is used. `None`: the backend's default user, until an imported thread's first run.
    pub owner: Option<String>,
    pub agent: Option<String>,
    pub exists: bool,
}

/// What the agent sees of a thread.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// The newest entry; 0 if there is none.
    pub head: i64,
    /// How many of the entries up to `head` are not on its line.
    #[serde(default)]
    pub skipped: i64,
    /// Entries up to this one are in the summary, or were dropped.
    pub floor: i64,
    pub summary: Option<String>,
    /// The workspace's [`super::Manifest`].
    pub manifest: Option<BlobId>,
}

impl View {
    /// How many entries the line has, summarised ones included.
    pub fn length(&self) -> i64 {
        self.head - self.skipped
    }

    /// Moves to entry `head`, whose line has `length` entries.
    pub fn move_to(&mut self, head: i64, length: i64) {
        (self.head, self.skipped) = (head, head - length);
    }
}

impl Conversation {
    pub(super) fn new(id: ConversationId, address: Address) -> Self {
        Self {
            id,
            session: address.is_session().then(Session::default),
            address,
            lang: Lang::default(),
            created_at: Time::now(),
            updated_at: Time::now(),
            epoch: 0,
            thread: None,
            work: Queue::default(),
            errands: Queue::default(),
            preferences: Preferences::default(),
            imported_user: None,
            has_shared_memory: false,
            is_listening: false,
            draft: None,
            forget_offer: None,
            last_message: None,
            messages_heard: 0,
            usage: Usage::default(),
            last_event: 0,
            last_reply: 0,
        }
    }

    /// The current thread, which is made if there is none.
    pub fn bind(&mut self) -> &mut Thread {
        let owner = Some(self.owner());
        self.thread.get_or_insert_with(|| {
            let id = fresh_id();
            let agent = self.preferences.agent.clone();
            Thread {
                backend: BackendThread { id: id.clone(), owner, agent, exists: false },
                id: ThreadId::new(id),
                created_at: Time::now(),
                title: String::new(),
                view: View::default(),
                goal: None,
                goal_revision: 0,
                pause: None,
                rules: BTreeMap::new(),
                standing_decisions: 0,
                last_seq: 0,
                last_checkpoint: 0,
                checkpoint: 0,
            }
        })
    }

    /// Who the conversation is on a backend that keeps its users apart.
    pub fn owner(&self) -> String {
        self.imported_user.clone().unwrap_or_else(|| self.id.to_string())
    }

    /// DeerFlow's own channels ran a private chat as its sender, whose memory and files are still there. Only a
    /// message tells a Discord channel from a private chat, so the import leaves this open.
    pub fn note_sender(&mut self, sender: &UserId) {
        let is_as_imported =
            self.epoch == 0 && self.thread.as_ref().is_some_and(|thread| thread.backend.owner.is_none());
        if is_as_imported && !self.address.is_group {
            self.imported_user = Some(sender.local().to_owned());
        }
    }

    /// A model or an agent has been asked for, and the backend has yet to confirm it.
    pub fn is_choosing(&self) -> bool {
        self.errands.turns.iter().any(|turn| matches!(turn.job, Job::Choose { .. }))
    }

    pub fn goal(&self) -> Option<&Goal> {
        self.thread.as_ref()?.goal.as_ref()
    }

    pub fn pause(&self) -> Option<&Pause> {
        self.thread.as_ref()?.pause.as_ref()
    }

    /// The number of the newest stored event.
    pub fn last_event(&self) -> i64 {
        self.last_event
    }

    pub fn queue(&mut self, lane: Lane) -> &mut Queue {
        match lane {
            Lane::Work => &mut self.work,
            Lane::Errand => &mut self.errands,
        }
    }

    /// The turn that a worker of `lane` takes next, once it is due.
    pub(super) fn next_turn(&self, lane: Lane) -> Option<&Turn> {
        match lane {
            Lane::Work => {
                // What is said after a model or an agent was chosen is meant for that one.
                let is_choosing = self.is_choosing();
                let is_held = is_choosing || self.pause().is_some_and(Pause::is_approval);
                self.work.claimed().or(self.work.turns.first().filter(|_| !is_held))
            }
            Lane::Errand => self.errands.claimed().or(self.errands.turns.iter().min_by_key(|turn| turn.due)),
        }
    }
}

impl Store {
    pub async fn conversation(&self, id: &ConversationId) -> Result<Option<Conversation>> {
        let query = sqlx::query_scalar::<_, String>("SELECT state FROM conversations WHERE id = $1").bind(&**id);
        query.fetch_optional(self.reader()).await?.as_deref().map(decode).transpose()
    }

    /// A channel's most recently active conversations.
    pub async fn recent_conversations(&self, channel: &ChannelId, limit: i64) -> Result<Vec<Conversation>> {
        let query =
            sqlx::query_scalar("SELECT state FROM conversations WHERE channel = $1 ORDER BY updated_at DESC LIMIT $2");
        decode_all(query.bind(&**channel).bind(limit).fetch_all(self.reader()).await?)
    }
}
