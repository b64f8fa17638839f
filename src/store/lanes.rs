//! The order in which a conversation's turns are taken.

use super::{Conversation, Input, Job, Lane, Origin, Turn};
use crate::chat::{RunKey, Time, Usage, UserId, fresh_id};
use std::time::Duration;

/// Replicas' clocks differ by less than this.
pub(super) const CLOCK_SLACK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Started,
    /// What finishes earlier work.
    First,
    /// In the order of arrival, among people's messages.
    Usual,
    /// People's messages go before a goal's continuation.
    Last,
}

impl Turn {
    fn priority(&self) -> Priority {
        match &self.job {
            _ if self.has_started => Priority::Started,
            Job::Ask { input: Input::Resume { .. }, .. } | Job::DropGoal { .. } => Priority::First,
            job if job.is_continuation() => Priority::Last,
            _ => Priority::Usual,
        }
    }
}

impl Conversation {
    /// Whatever arrives from now on has a later one.
    pub fn last_position(&self) -> i64 {
        self.last_position
    }

    pub(super) fn next_position(&mut self) -> i64 {
        self.last_position += 1;
        self.last_position
    }

    pub(super) fn add_turn(&mut self, lane: Lane, position: i64, origin: &Origin, job: Job) -> &mut Turn {
        let turn = Turn {
            key: RunKey::new(fresh_id()),
            lane,
            position,
            origin: origin.clone(),
            epoch: self.epoch,
            job,
            due: Time::AT_ONCE,
            owner: None,
            has_started: false,
            crashes: 0,
            is_stopped: false,
            answers_forwards: false,
            checks: Vec::new(),
            usage: Usage::default(),
        };
        let index =
            self.turns.partition_point(|other| (other.priority(), other.position) < (turn.priority(), position));
        self.turns.insert_mut(index, turn)
    }

    pub(super) fn sort_turns(&mut self) {
        self.turns.sort_by_key(|turn| (turn.priority(), turn.position));
    }

    /// In their order.
    pub fn lane(&self, lane: Lane) -> impl Iterator<Item = &Turn> {
        self.turns.iter().filter(move |turn| turn.lane == lane)
    }

    pub fn has_turn(&self, is_wanted: impl Fn(&Job) -> bool) -> bool {
        self.turns.iter().any(|turn| is_wanted(&turn.job))
    }

    /// The turn that a worker has, or had when its process died.
    pub fn claimed(&self, lane: Lane) -> Option<&Turn> {
        self.lane(lane).find(|turn| turn.owner.is_some())
    }

    /// The work that is under way: claimed, or a run that is waiting to be looked up.
    pub fn running(&self) -> Option<&Turn> {
        self.lane(Lane::Work).next().filter(|turn| turn.owner.is_some() || matches!(turn.job, Job::Run(_)))
    }

    /// Whether anyone's message, command or goal is being worked on or is waiting.
    pub fn has_work(&self) -> bool {
        self.queue.messages > 0 || self.lane(Lane::Work).any(|turn| !turn.job.is_housekeeping())
    }

    /// How many of people's commands have not been taken up yet.
    pub fn waiting_commands(&self) -> usize {
        self.turns.iter().filter(|turn| turn.is_waiting_command()).count()
    }

    /// Whether `sender`'s turns have to wait.
    pub fn holds(&self, sender: &UserId) -> bool {
        self.holds_all() || self.pauses().iter().any(|pause| pause.holds(sender))
    }

    /// What is said after a model or an agent was chosen is meant for that one.
    fn holds_all(&self) -> bool {
        self.has_turn(|job| matches!(job, Job::Choose { .. }))
            || self.pauses().iter().any(|pause| pause.is_approval() && !pause.can_step_aside)
    }

    /// The turn that a worker of `lane` takes next, once it is due, unless a message goes before it.
    pub fn next_turn(&self, lane: Lane) -> Option<&Turn> {
        match lane {
            Lane::Work => self.lane(lane).find(|turn| turn.has_started || !self.holds(&turn.origin.sender.id)),
            Lane::Background => self.claimed(lane).or(self.lane(lane).min_by_key(|turn| (turn.due, turn.position))),
        }
    }

    /// The position before which a queued message goes first; `None` if none can.
    pub(super) fn messages_go_before(&self) -> Option<i64> {
        match self.next_turn(Lane::Work).map(|turn| (turn.priority(), turn.position)) {
            _ if self.queue.messages == 0 || self.queue.is_held || self.holds_all() => None,
            None | Some((Priority::Last, _)) => Some(i64::MAX),
            Some((Priority::Usual, position)) => Some(position),
            Some((Priority::Started | Priority::First, _)) => None,
        }
    }

    pub(super) fn due(&self, lane: Lane) -> Option<Time> {
        let has_message = lane == Lane::Work && self.messages_go_before().is_some();
        if has_message { Some(Time::AT_ONCE) } else { self.next_turn(lane).map(|turn| turn.due) }
    }

    /// Moves every stored wait along with a clock that has been set back since the last step.
    pub(super) fn follow_clock(&mut self, now: Time) {
        let jump = self.updated_at.since(now);
        if jump <= CLOCK_SLACK {
            return;
        }
        let mut times = vec![&mut self.updated_at];
        let pauses = self.thread.iter_mut().flat_map(|thread| &mut thread.pauses);
        times.extend(pauses.filter_map(|pause| pause.expires_at.as_mut()));
        for turn in &mut self.turns {
            times.extend([&mut turn.due, &mut turn.origin.admitted_at]);
            match &mut turn.job {
                Job::Run(run) => times.extend([&mut run.started_at, &mut run.asked_at]),
                Job::AwaitGoal(late) => times.push(&mut late.until),
                _ => {}
            }
        }
        times.into_iter().for_each(|time| *time = (*time - jump).max(Time::AT_ONCE));
    }
}
