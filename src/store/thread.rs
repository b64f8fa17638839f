//! A thread: one line of talk on one gateway.

use crate::chat::*;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thread {
    pub id: ThreadId,
    pub created_at: Time,
    /// The start of its first message.
    pub title: String,
    pub on_gateway: GatewayThread,
    pub view: View,
    #[serde(default)]
    pub project: Option<super::ThreadProject>,
    /// Also after it has left: a restore takes back nothing there.
    #[serde(default)]
    pub has_been_in_project: bool,
    /// In a row of its own.
    #[serde(skip)]
    pub goal: Option<Goal>,
    /// Raised whenever the goal is set, cleared, paused or restored, which voids the work queued for it.
    pub goal_revision: u64,
    /// Oldest first.
    pub pauses: Vec<Pause>,
    /// In rows of their own.
    #[serde(skip)]
    pub grants: Vec<Grant>,
    /// Approvals that were decided without a person since one last spoke.
    pub standing_decisions: u32,
    pub last_seq: i64,
    pub(super) last_checkpoint: i64,
    /// The checkpoint that the thread stands on, which a restore moves back.
    pub checkpoint: i64,
}

/// How its gateway knows a thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GatewayThread {
    pub gateway: GatewayId,
    pub id: String,
    /// The one identity under which it is used. `None`: the gateway's default user, until an imported thread's first run.
    pub owner: Option<String>,
    pub agent: Option<String>,
    pub exists: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<Box<AgentSession>>,
}

/// How a coding agent knows a thread.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentSession {
    /// The agent's ids for its sessions, the current one last.
    pub ids: Vec<String>,
    /// The home that has the thread's folder.
    pub host: String,
    pub folder: PathBuf,
    /// How many it has been sent. A process that has served fewer is out of date.
    pub prompts: u64,
    pub prompted_at: Time,
    /// The last prompt was not seen to end.
    pub is_unfinished: bool,
    /// As the agent last reported it, for the whole session.
    pub cost: f64,
    /// What the session began with, and goes back to when a choice is dropped.
    pub first_mode: Option<String>,
    pub first_model: Option<String>,
}

impl GatewayThread {
    /// Takes what a run has learnt. The session is the gateway's to store.
    pub fn update(&mut self, from: &Self) {
        *self = Self { session: self.session.take(), ..from.clone() };
    }
}

impl Thread {
    pub(super) fn new(gateway: GatewayId, owner: String, agent: Option<String>) -> Self {
        let id = fresh_id();
        Self {
            on_gateway: GatewayThread {
                gateway,
                id: id.clone(),
                owner: Some(owner),
                agent,
                exists: false,
                session: None,
            },
            id: ThreadId::new(id),
            created_at: Time::now(),
            title: String::new(),
            view: View::default(),
            project: None,
            has_been_in_project: false,
            goal: None,
            goal_revision: 0,
            pauses: Vec::new(),
            grants: Vec::new(),
            standing_decisions: 0,
            last_seq: 0,
            last_checkpoint: 0,
            checkpoint: 0,
        }
    }

    pub fn pursued_goal(&self) -> Option<&Goal> {
        self.goal.as_ref().filter(|goal| goal.state.is_pursued())
    }

    /// Whether its goal may use gated tools without asking.
    pub fn is_unattended(&self) -> bool {
        self.grants.iter().any(|grant| matches!(grant.scope, GrantScope::Goal(_)))
    }

    /// A grant takes the place of an earlier one to the same holder for the same thing.
    pub fn grant(&mut self, grant: Grant) {
        self.grants.retain(|earlier| (&earlier.holder, &earlier.scope) != (&grant.holder, &grant.scope));
        self.grants.push(grant);
    }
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
    /// Entries up to this one led to a goal that was met, so no further goal is written from them.
    #[serde(default)]
    pub finished: i64,
    /// An answer or a goal has brought in other people's words, which its entry does not show.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_outside_text: bool,
    /// The skills that were loaded up to `floor`, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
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
