//! Schedules: what is to be done, when, and for whom.

mod clock;
mod days;
mod last;
mod request;
mod rest;
mod timing;
mod when;
mod wording;
mod words;

pub use request::{ScheduleRequest, read_schedule};
pub use timing::{Cadence, DueTimes, Timing};
pub use wording::ScheduleRefusal;

use super::{Budget, ConversationId, GatewayId, Plan, ScheduleId, Sender, Time, Zone, is_short_id, without_unseen};
use crate::i18n::Lang;
use serde::{Deserialize, Serialize};

/// Stands between a chat's conversation and a schedule's id, in the id of the conversation that it runs in.
const RUN_MARK: char = '~';

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    pub id: ScheduleId,
    /// Where it was made, and answers.
    pub conversation: ConversationId,
    /// What people call it there. It does not change when others are deleted.
    pub number: i64,
    pub order: ScheduleOrder,
    pub owner: Sender,
    pub lang: Lang,
    pub zone: Zone,
    pub workplace: Workplace,
    pub state: ScheduleState,
    /// In a column of its own.
    #[serde(skip)]
    pub due: Option<Time>,
    /// When a repeating one was given its due time. In a column of its own.
    #[serde(skip)]
    pub advanced_at: Option<Time>,
    /// A run is under way, or waits for a person.
    pub is_running: bool,
    pub last_run: Option<(Time, ScheduleOutcome)>,
    /// What last went wrong, in its own language. A run that succeeds clears it.
    pub last_error: Option<String>,
    /// In a row.
    pub failures: u32,
    pub created_at: Time,
}

/// What someone asks to have scheduled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScheduleOrder {
    pub task: String,
    pub kind: ScheduleKind,
    pub timing: Timing,
    /// Others whose words it was made from. Its runs have no more rights than they have.
    pub steered_by: Vec<Sender>,
    /// Those of a goal that is repeated.
    pub plan: Option<Plan>,
    pub budget: Option<Budget>,
}

/// As the chat had it when the schedule was made, so that a later `/project` or `/gateway` does not move it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workplace {
    pub gateway: GatewayId,
    pub model: Option<String>,
    pub agent: Option<String>,
    pub project: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ScheduleKind {
    /// Its text is sent as it is, with no model.
    Reminder,
    #[default]
    Prompt,
    /// A prompt whose run may say nothing.
    Watch,
    Goal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ScheduleState {
    /// The agent made it after reading other people's text, and no person has started it yet.
    Proposed,
    Active,
    Paused,
    /// It has no further time.
    Ended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ScheduleOutcome {
    Succeeded,
    /// A watcher had nothing to say.
    Quiet,
    Failed,
    Stopped,
    /// It was too late, or the run before it was still going.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ScheduleAction {
    Show,
    Pause,
    Resume,
    /// Once more, now. Its next time stays.
    Run,
    /// Ends the run that is under way.
    Stop,
    Delete,
}

impl ScheduleOrder {
    pub fn new(task: &str, kind: ScheduleKind, timing: Timing) -> Self {
        let task = without_unseen(task);
        Self { task: task.trim().to_owned(), kind, timing, steered_by: Vec::new(), plan: None, budget: None }
    }

    /// The same, but for when an interval began.
    pub fn is_like(&self, other: &Self) -> bool {
        match (&self.timing, &other.timing) {
            (Timing::Every { period, .. }, Timing::Every { period: theirs, .. }) if period == theirs => {
                *self == Self { timing: self.timing.clone(), ..other.clone() }
            }
            _ => self == other,
        }
    }
}

impl Schedule {
    /// A conversation of its own, so that it and the chat's work never wait for each other. One reminder needs none.
    pub fn runs_in(&self) -> ConversationId {
        if self.order.kind == ScheduleKind::Reminder && !self.order.timing.repeats() {
            return self.conversation.clone();
        }
        self.conversation.of_runs(&self.id)
    }

    /// Without a due time it has ended.
    pub fn set_due(&mut self, due: Option<Time>, now: Time) {
        self.state = if due.is_some() { ScheduleState::Active } else { ScheduleState::Ended };
        (self.due, self.advanced_at) = (due, due.and(self.order.timing.repeats().then_some(now)));
    }

    /// A single time that has passed meanwhile is due at once.
    pub fn activate(&mut self, now: Time) {
        let due = match self.order.timing {
            Timing::Once(at) => Some(at),
            _ => self.order.timing.times_after(&self.zone, now).next(),
        };
        self.set_due(due, now);
    }

    pub fn pause(&mut self) {
        if self.state == ScheduleState::Active {
            (self.state, self.due, self.advanced_at) = (ScheduleState::Paused, None, None);
        }
    }

    /// Takes a person's roles and `@name` as they are now. False if nothing has changed.
    pub fn refresh_sender(&mut self, sender: &Sender) -> bool {
        let checks = self.order.plan.iter_mut().flat_map(|plan| &mut plan.checks);
        let copies = checks.flat_map(|check| &mut check.set_by).chain(&mut self.order.steered_by);
        let mut has_changed = false;
        for copy in copies.chain([&mut self.owner]) {
            if copy.id == sender.id && (copy.roles != sender.roles || copy.handle != sender.handle) {
                copy.clone_from(sender);
                has_changed = true;
            }
        }
        has_changed
    }
}

impl ConversationId {
    /// The conversation in which one of this chat's schedules runs.
    pub fn of_runs(&self, schedule: &ScheduleId) -> Self {
        Self::new(format!("{self}{RUN_MARK}{schedule}"))
    }

    /// The schedule that runs in this conversation, if one does.
    pub fn schedule(&self) -> Option<ScheduleId> {
        self.split_run().map(|(_, id)| ScheduleId::new(id))
    }

    /// The chat's own conversation: this one, unless a schedule runs in it.
    pub fn home(&self) -> Self {
        self.split_run().map_or_else(|| self.clone(), |(home, _)| Self::new(home))
    }

    fn split_run(&self) -> Option<(&str, &str)> {
        self.rsplit_once(RUN_MARK).filter(|(_, id)| is_short_id(id))
    }
}
