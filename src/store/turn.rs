//! A turn is a state machine: its job changes with each stored step until it is removed.

use super::Job;
use crate::{chat::*, i18n::Lang};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lane {
    /// First in, first out.
    Work,
    /// Timers, and commands that need the network but must not wait behind a run.
    Background,
}

/// Whom a turn serves. It is fixed at admission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub request: RequestId,
    pub sender: Sender,
    pub address: Address,
    pub message_id: Option<MessageId>,
    pub lang: Lang,
    /// The sender's own, if they have chosen one.
    #[serde(default)]
    pub zone: Option<Zone>,
    pub admitted_at: Time,
    /// When its message was sent, if that had to wait for us on its platform.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waited_since: Option<Time>,
}

impl Origin {
    /// Of a step that no message asked for.
    pub fn operator(address: &Address, lang: Lang) -> Self {
        let (request, sender) = (RequestId::new(fresh_id()), Sender::operator(None));
        Self {
            request,
            sender,
            address: address.clone(),
            message_id: None,
            lang,
            zone: None,
            admitted_at: Time::now(),
            waited_since: None,
        }
    }

    /// Among other people, an answer points at its question.
    pub fn reply_to(&self) -> Option<MessageId> {
        self.message_id.clone().filter(|_| self.address.is_group)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub key: RunKey,
    pub lane: Lane,
    pub position: i64,
    pub origin: Origin,
    pub epoch: u64,
    pub job: Job,
    pub due: Time,
    /// The replica that has claimed it.
    pub(super) owner: Option<String>,
    /// It has been claimed at some time, and stays first in its lane.
    pub has_started: bool,
    /// How often a process has died holding it.
    pub crashes: u32,
    pub is_stopped: bool,
    /// It holds nothing but forwards, so `/goal from-chat` may take its place.
    pub answers_forwards: bool,
    /// Typed while it was writing or saving a goal, and meant for that one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    pub usage: Usage,
}

impl Turn {
    /// Whose rights it has, at most.
    pub fn requester(&self) -> &Sender {
        match &self.job {
            Job::Run(run) => &run.authority.requester,
            _ => &self.origin.sender,
        }
    }

    pub fn is_waiting_command(&self) -> bool {
        !self.has_started && !self.job.is_housekeeping() && !self.job.is_continuation()
    }
}
