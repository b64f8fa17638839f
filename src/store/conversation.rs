//! A conversation's live state: what every step reads.

use super::{Input, Job, QueueState, Result, Store, Thread, Turn, decode_all, rows};
use crate::{access::Place, chat::*, config::ApprovalMode, i18n::Lang};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conversation {
    pub id: ConversationId,
    pub address: Address,
    /// Changed only through `Step::set_names`.
    #[serde(default)]
    pub names: super::ConversationNames,
    /// See [`Place::scopes`].
    pub scopes: Option<Vec<String>>,
    /// For what is said to nobody in particular. In a private chat it is that of the last message.
    pub lang: Lang,
    /// A group's language no longer follows whoever speaks. A session's is the one that it was last written in.
    #[serde(default)]
    pub is_lang_settled: bool,
    #[serde(default)]
    pub branch: Option<super::Branch>,
    pub created_at: Time,
    pub updated_at: Time,
    /// Raised whenever the binding changes. A turn starts only under the epoch that it was admitted in.
    pub epoch: u64,
    pub thread: Option<Thread>,
    /// In rows of their own.
    #[serde(skip)]
    pub turns: Vec<Turn>,
    pub queue: QueueState,
    /// In an admin's private chat: the open approvals of other conversations whose cards were sent here.
    pub relayed_approvals: Vec<(ConversationId, PauseId)>,
    pub preferences: Preferences,
    /// The user that an imported private chat already was on the gateway, or that a scheduled run's chat is there.
    pub imported_user: Option<String>,
    /// An imported thread of it has run as the gateway's default user, whose memory is not ours to empty.
    pub has_shared_memory: bool,
    /// Set for a conversation of the HTTP API.
    pub session: Option<Session>,
    pub is_listening: bool,
    pub draft: Option<Draft>,
    /// What was overheard before this led to a goal that was met.
    #[serde(default)]
    pub discussion_finished: Time,
    /// The id on the button that confirms `/forget`.
    pub forget_offer: Option<String>,
    /// A typed number answers no reply before this position: that has been answered, or the model has spoken since.
    #[serde(default)]
    pub first_open_offer: i64,
    /// The same for the choices of scheduled runs, which have positions of their own.
    #[serde(default)]
    pub offers_closed_at: Time,
    /// The number of its newest schedule.
    #[serde(default)]
    pub schedules_made: i64,
    /// Set where a schedule runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheduled: Option<super::ScheduledRun>,
    /// Where a channel catches up from.
    pub last_message: Option<MessageId>,
    /// Counts messages, overheard ones too, so that a goal's writer can tell that it was overtaken.
    pub messages_heard: i64,
    /// What `messages_heard` was when the agent was last given the discussion.
    #[serde(default)]
    pub(super) told_up_to: Option<i64>,
    pub usage: Usage,
    pub(super) last_event: i64,
    pub(super) last_reply: i64,
    /// Numbers the entries of its goals' timelines.
    #[serde(default)]
    pub(super) last_milestone: i64,
    /// Numbers turns and queued messages in the order of their arrival.
    pub(super) last_position: i64,
    /// Fields that this version does not know are written back as they are.
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// What survives `/new`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Preferences {
    pub model: Option<String>,
    /// A coding agent's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    pub instructions: Option<String>,
    /// Who wrote the instructions, in a group.
    pub instructed_by: Option<Sender>,
    /// For new threads.
    pub gateway: GatewayId,
    pub approval_mode: Option<ApprovalMode>,
    /// The gateway's agent for new threads.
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

impl Conversation {
    pub(super) fn new(id: ConversationId, address: Address) -> Self {
        Self {
            id,
            session: address.is_session().then(Session::default),
            address,
            names: Default::default(),
            scopes: Some(Vec::new()),
            lang: Lang::default(),
            is_lang_settled: false,
            branch: None,
            created_at: Time::now(),
            updated_at: Time::now(),
            epoch: 0,
            thread: None,
            turns: Vec::new(),
            queue: QueueState::default(),
            relayed_approvals: Vec::new(),
            preferences: Preferences::default(),
            imported_user: None,
            has_shared_memory: false,
            is_listening: false,
            draft: None,
            discussion_finished: Time::default(),
            forget_offer: None,
            first_open_offer: 0,
            offers_closed_at: Time::default(),
            schedules_made: 0,
            scheduled: None,
            last_message: None,
            messages_heard: 0,
            told_up_to: None,
            usage: Usage::default(),
            last_event: 0,
            last_reply: 0,
            last_milestone: 0,
            last_position: 0,
            unknown: Map::new(),
        }
    }

    /// The current thread, which is made if there is none.
    pub fn bind(&mut self) -> &mut Thread {
        let (gateway, owner, agent) = (self.gateway(), self.owner(), self.preferences.agent.clone());
        self.thread.get_or_insert_with(|| Thread::new(gateway, owner, agent))
    }

    /// The gateway of the current thread, or else of the next.
    pub fn gateway(&self) -> GatewayId {
        self.thread.as_ref().map_or(&self.preferences.gateway, |thread| &thread.on_gateway.gateway).clone()
    }

    pub fn place(&self) -> Place {
        Place { channel: self.address.channel.clone(), is_group: self.address.is_group, scopes: self.scopes.clone() }
    }

    /// Who the conversation is on a gateway that keeps its users apart.
    pub fn owner(&self) -> String {
        self.imported_user.clone().unwrap_or_else(|| self.id.to_string())
    }

    /// DeerFlow's own channels ran a private chat as its sender, whose memory and files are still there. Only a
    /// message tells a Discord channel from a private chat, so the import leaves this open.
    pub fn note_sender(&mut self, sender: &UserId) {
        let is_as_imported =
            self.epoch == 0 && self.thread.as_ref().is_some_and(|thread| thread.on_gateway.owner.is_none());
        if is_as_imported && !self.address.is_group {
            self.imported_user = Some(sender.local().to_owned());
        }
    }

    /// A person's roles and `@name` are as their latest message shows them, in every record that names them here.
    pub fn refresh_sender(&mut self, sender: &Sender) {
        let mut copies: Vec<&mut Sender> = self.preferences.instructed_by.iter_mut().collect();
        let mut authorities = Vec::new();
        for turn in &mut self.turns {
            copies.push(&mut turn.origin.sender);
            match &mut turn.job {
                Job::Run(run) => authorities.push(&mut run.authority),
                Job::Ask { input: Input::Resume { authority, .. }, .. } => authorities.push(authority),
                _ => {}
            }
        }
        if let Some(Thread { goal, grants, pauses, .. }) = &mut self.thread {
            authorities.extend(pauses.iter_mut().map(|pause| &mut pause.authority));
            copies.extend(grants.iter_mut().flat_map(|grant| &mut grant.giver));
            if let Some(Goal { owner, steered_by, written_by, plan, .. }) = goal {
                copies.extend(plan.checks.iter_mut().flat_map(|check| &mut check.set_by));
                copies.extend(steered_by.iter_mut().chain(written_by).chain([owner]));
            }
        }
        for Authority { requester, steered_by, .. } in authorities {
            copies.extend(steered_by.iter_mut().chain([requester]));
        }
        copies.into_iter().filter(|copy| copy.id == sender.id).for_each(|copy| copy.clone_from(sender));
    }

    /// Whether a completion that named no session made it.
    pub fn is_stateless(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.stateless_caller.is_some())
    }

    pub fn goal(&self) -> Option<&Goal> {
        self.thread.as_ref()?.goal.as_ref()
    }

    pub fn project(&self) -> Option<&super::ThreadProject> {
        self.thread.as_ref()?.project.as_ref()
    }

    pub fn pauses(&self) -> &[Pause] {
        self.thread.as_ref().map_or(&[], |thread| &thread.pauses)
    }

    pub fn awaits_approval(&self) -> bool {
        self.pauses().iter().any(Pause::is_approval)
    }

    /// The number of the newest stored event.
    pub fn last_event(&self) -> i64 {
        self.last_event
    }
}

impl Store {
    /// As it stands, without a lock.
    pub async fn conversation(&self, id: &ConversationId) -> Result<Option<Conversation>> {
        let (found, _) = rows::read(&mut *self.reader().acquire().await?, id, None, None).await?;
        Ok(found.map(|conversation| *conversation))
    }

    /// A channel's most recently active conversations, without their turns and goals.
    pub async fn recent_conversations(&self, channel: &ChannelId, limit: i64) -> Result<Vec<Conversation>> {
        let query =
            sqlx::query_scalar("SELECT state FROM conversations WHERE channel = $1 ORDER BY updated_at DESC LIMIT $2");
        decode_all(query.bind(&**channel).bind(limit).fetch_all(self.reader()).await?)
    }
}
