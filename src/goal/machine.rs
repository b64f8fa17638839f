//! A goal's life, as a pure function from a goal and an event to the next goal and its effects.
//!
//! ```text
//! saved ─▶ working ─▶ checking ─▶ met
//!            ▲ ▲         │
//!            │ └─────────┤ not yet
//!            ├ needs you ◀┤ an approval, a question or a reply
//!            └─── paused ◀┘ by a person, a budget, no progress or a failure
//! ```

use super::{Standing, Verdict};
use crate::chat::{Budget, Goal, GoalState, Halt, Need, Sender, Spent, Time, add_others};
use std::time::Duration;

#[derive(Clone, Debug)]
pub enum Event {
    /// A run begins in the goal's thread, with the words of these people.
    RunBegan(Cause, Vec<Sender>),
    RunEnded {
        outcome: RunOutcome,
        took: Duration,
    },
    /// The gateway would not start its first run.
    NotStarted,
    /// `None` if no readable verdict could be had.
    Judged {
        verdict: Option<Verdict>,
        was_continuation: bool,
    },
    /// What a gateway's own loop came to, and after how many continuations, if it says.
    Settled(GoalState, Option<u32>),
    /// Work has to stop, and people are yet to be told.
    Halted(Halt),
    /// The same, where the reply that is being written tells them.
    HaltedQuietly(Halt),
    /// The gateway no longer has it. What it has instead is someone else's, and is left there.
    Vanished,
    /// A step has left it with no turn and no open request.
    Stranded,
    Rebudgeted(Budget),
    /// It has come back from a checkpoint.
    Restored,
    Cleared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Its first run, or its first after a pause.
    Start,
    Continuation,
    /// A message or an answer. Where `starts_saved`, any message sets a saved goal going.
    Message {
        starts_saved: bool,
    },
    /// A decision on an approval.
    Decision {
        serves_goal: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOutcome {
    Answered,
    Question,
    Approval {
        serves_goal: bool,
    },
    Failed,
    /// By a deadline, or on the gateway.
    Cancelled,
    /// By a person, whose command has already said what that means for the goal.
    Stopped,
}

/// In the order in which they are to be carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Its verdicts and continuations that are under way no longer count.
    VoidWork,
    /// Drops a waiting continuation: the check after the answer queues the next.
    HoldWork,
    UpdateCard,
    /// The audit record's name for the change.
    Record(&'static str),
    /// A gateway's own loop would take its copy up again with the next message.
    DropRemoteCopy,
    /// A new message, so that the phone rings.
    Announce,
    Check,
    Continue,
}

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub ceiling: Budget,
    pub max_stalls: u32,
    pub now: Time,
}

pub fn advance(mut goal: Goal, event: Event, rules: &Rules) -> (Goal, Vec<Effect>) {
    let before = goal.state;
    if let Event::Rebudgeted(budget) = event {
        goal.budget = budget;
    }
    goal.budget = goal.budget.within(rules.ceiling);
    goal.state = next_state(&mut goal, &event, rules);
    if goal.state != before {
        goal.updated_at = rules.now;
    }
    let effects = effects(before, goal.state, &event);
    (goal, effects)
}

fn next_state(goal: &mut Goal, event: &Event, rules: &Rules) -> GoalState {
    use GoalState::*;
    let state = goal.state;
    match *event {
        Event::Cleared if state != Met => Cleared,
        _ if state.is_ended() => state,
        Event::RunBegan(cause, ref people) => {
            add_others(&mut goal.steered_by, &goal.owner, people);
            begin_run(goal, cause)
        }
        Event::Halted(Halt::Requested) | Event::HaltedQuietly(Halt::Requested) if state == NeedsYou(Need::Reply) => {
            Paused(Halt::Requested)
        }
        _ if !state.is_pursued() => state,
        Event::RunEnded { outcome, took } => {
            goal.spent.time += took;
            end_run(goal, outcome)
        }
        Event::Judged { ref verdict, was_continuation } if state == Checking => {
            verdict.as_ref().map_or(Paused(Halt::Unjudged), |verdict| weigh(goal, verdict, was_continuation, rules))
        }
        Event::Settled(settled, continuations) if state == Checking => {
            goal.spent.continuations = continuations.unwrap_or(goal.spent.continuations);
            settled
        }
        Event::NotStarted => Saved,
        Event::Halted(halt) | Event::HaltedQuietly(halt) => Paused(halt),
        // Nothing runs just because it was restored.
        Event::Vanished | Event::Stranded | Event::Restored => Paused(Halt::Requested),
        Event::Judged { .. } | Event::Settled(..) | Event::Rebudgeted(_) | Event::Cleared => state,
    }
}

fn begin_run(goal: &mut Goal, cause: Cause) -> GoalState {
    use GoalState::*;
    match (cause, goal.state) {
        (Cause::Start, state) => {
            if state != Saved && goal.is_spent() {
                goal.spent = Spent::default();
            }
            goal.stalls = 0;
            Working
        }
        // A ceiling may have been lowered while the continuation waited.
        (Cause::Continuation, state) if state.is_pursued() && goal.is_spent() => Paused(Halt::OutOfBudget),
        (Cause::Continuation, state) if state.is_pursued() => {
            goal.spent.continuations += 1;
            Working
        }
        (Cause::Message { .. }, NeedsYou(Need::Reply)) => {
            goal.stalls = 0;
            Working
        }
        (Cause::Message { starts_saved: true }, Saved)
        | (Cause::Message { .. }, NeedsYou(Need::Answer))
        | (Cause::Decision { serves_goal: true }, NeedsYou(Need::Approval))
        | (_, Checking) => Working,
        (_, state) => state,
    }
}

fn end_run(goal: &Goal, outcome: RunOutcome) -> GoalState {
    use GoalState::*;
    match outcome {
        // While the goal waits for a person, the runs in its thread are other people's.
        _ if goal.state != Working => goal.state,
        RunOutcome::Answered => Checking,
        RunOutcome::Question => NeedsYou(Need::Answer),
        RunOutcome::Approval { serves_goal: true } => NeedsYou(Need::Approval),
        RunOutcome::Approval { serves_goal: false } | RunOutcome::Stopped => Working,
        RunOutcome::Failed => Paused(Halt::RunFailed),
        RunOutcome::Cancelled if goal.time_left().is_some_and(|left| left.is_zero()) => Paused(Halt::OutOfBudget),
        RunOutcome::Cancelled => Paused(Halt::Requested),
    }
}

/// A turn that a person asked for may be about something else, so only a continuation can count as a stall.
fn weigh(goal: &mut Goal, verdict: &Verdict, was_continuation: bool, rules: &Rules) -> GoalState {
    goal.plan.criteria.clone_from(&verdict.criteria);
    goal.stalls = if verdict.made_progress { 0 } else { goal.stalls + u32::from(was_continuation) };
    match verdict.standing {
        Standing::Met => GoalState::Met,
        Standing::NeedsUser => GoalState::NeedsYou(Need::Reply),
        Standing::Blocked => GoalState::Paused(Halt::Blocked),
        Standing::NotYet if goal.stalls >= rules.max_stalls.max(1) => GoalState::Paused(Halt::NoProgress),
        Standing::NotYet if goal.is_spent() => GoalState::Paused(Halt::OutOfBudget),
        Standing::NotYet => GoalState::Working,
    }
}

fn effects(before: GoalState, after: GoalState, event: &Event) -> Vec<Effect> {
    use {Effect::*, GoalState::*};
    let has_moved = before != after;
    let is_quiet = matches!(event, Event::HaltedQuietly(_) | Event::Vanished | Event::NotStarted | Event::Cleared);
    match (event, after) {
        (Event::Restored, _) => vec![VoidWork, UpdateCard, Record("restored")],
        (Event::Rebudgeted(_), _) => vec![UpdateCard],
        (Event::Cleared, Met) => vec![VoidWork],
        _ if !has_moved => Vec::new(),
        (_, Checking) => vec![Check],
        (Event::Judged { .. }, Working) => vec![UpdateCard, Continue],
        (_, NeedsYou(Need::Answer)) => vec![HoldWork],
        _ if before.is_pursued() && after.is_pursued() => Vec::new(),
        (_, Working) => vec![UpdateCard, Record(after.name())],
        _ => {
            let drops_copy = matches!(after, Paused(_)) && !matches!(event, Event::Vanished);
            let all = [VoidWork, UpdateCard, Record(after.name())].into_iter();
            all.chain(drops_copy.then_some(DropRemoteCopy)).chain((!is_quiet).then_some(Announce)).collect()
        }
    }
}
