//! A goal's life, as a pure function from a goal and an event to the next goal and its effects.
//!
//! ```text
//! saved ─▶ working ─▶ checking ─▶ met
//!            ▲ ▲         │         │
//!            │ └─────────┤ not yet │ "Not right"
//!            ├── waiting ◀┤         │
//!            ├ needs you ◀┼─────────┘
//!            └─── paused ◀┘ by a person, a budget, no progress or a failure
//! ```

use super::{Cause, Effect, Event, RunOutcome, Standing, Verdict, amend, effect::effects};
use crate::chat::*;
use std::time::Duration;

const FIRST_OUTAGE_WAIT: Duration = Duration::from_secs(2);
const LONGEST_OUTAGE_WAIT: Duration = Duration::from_secs(300);
const LONGEST_OUTAGE: Duration = Duration::from_secs(3600);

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
    if !goal.state.is_ended() {
        goal.closure = None;
    }
    let effects = effects(before, goal.state, &event);
    (goal, effects)
}

fn next_state(goal: &mut Goal, event: &Event, rules: &Rules) -> GoalState {
    use GoalState::*;
    let state = goal.state;
    match *event {
        _ if state == Cleared => state,
        Event::Cleared if state != Met => Cleared,
        Event::Replaced if state != Met => close(goal, Closure::Replaced, Cleared),
        Event::Doubted if matches!(state, Met | NeedsYou(Need::Opinion)) => NeedsYou(Need::Reason),
        Event::Amended(ref by, ref edits) => {
            amend::apply(goal, by, edits);
            // What had been found was found of another goal.
            if state == Met || state.awaits_message() { take_up(goal, Checking) } else { state }
        }
        _ if state == Met => state,
        Event::Accepted(ref name) => close(goal, Closure::Accepted(name.clone()), Met),
        Event::Confirmed(ref name) if state == NeedsYou(Need::Opinion) => {
            let asked = goal.plan.criteria.iter_mut().filter(|criterion| criterion.awaits_person());
            asked.for_each(|criterion| criterion.evidence = Some(name.clone()));
            Met
        }
        Event::Remarked(ref by, ref text) => {
            amend::note_remark(goal, by, text);
            if matches!(state, NeedsYou(Need::Opinion | Need::Reason)) { take_up(goal, Working) } else { state }
        }
        Event::Written(ref writing) => {
            amend::take_writing(goal, writing);
            state
        }
        Event::RunBegan(cause, ref people) => {
            add_others(&mut goal.steered_by, &goal.owner, people);
            begin_run(goal, cause)
        }
        Event::Halted(Halt::Requested) | Event::HaltedQuietly(Halt::Requested) if state.awaits_message() => {
            Paused(Halt::Requested)
        }
        _ if !state.is_pursued() => state,
        Event::RunEnded { outcome, took } => end_run(goal, outcome, took, rules),
        Event::Woken => match state {
            Waiting(_, Wait::Verifier) => Checking,
            Waiting(..) => Working,
            _ => state,
        },
        Event::Judged { ref verdict, was_continuation } if state == Checking => {
            goal.outage = Outage::default();
            verdict.as_ref().map_or(Paused(Halt::Unjudged), |verdict| weigh(goal, verdict, was_continuation, rules))
        }
        Event::VerifierAway(retry_after) if state == Checking => {
            wait_out(goal, retry_after, rules).map_or(Paused(Halt::Unjudged), |until| Waiting(until, Wait::Verifier))
        }
        Event::Settled(settled, continuations) if state == Checking => {
            goal.spent.continuations = continuations.unwrap_or(goal.spent.continuations);
            goal.note = None;
            close(goal, Closure::Reported, settled)
        }
        Event::NotStarted => Saved,
        Event::Halted(halt) | Event::HaltedQuietly(halt) => {
            goal.note = None;
            Paused(halt)
        }
        // Nothing runs just because it was restored.
        Event::Vanished | Event::Stranded | Event::Restored => Paused(Halt::Requested),
        _ => state,
    }
}

fn close(goal: &mut Goal, closure: Closure, ending: GoalState) -> GoalState {
    goal.closure = Some(closure);
    ending
}

/// A person who takes a goal up again gives it a fresh start.
fn take_up(goal: &mut Goal, state: GoalState) -> GoalState {
    if goal.state != GoalState::Saved && goal.is_spent() {
        goal.spent = Spent::default();
    }
    (goal.stalls, goal.outage) = (0, Outage::default());
    state
}

fn begin_run(goal: &mut Goal, cause: Cause) -> GoalState {
    use GoalState::*;
    match (cause, goal.state) {
        (Cause::Start, _) => take_up(goal, Working),
        // A ceiling may have been lowered while the continuation waited.
        (Cause::Continuation, state) if state.is_pursued() && goal.is_spent() => Paused(Halt::OutOfBudget),
        (Cause::Continuation, state) if state.is_pursued() => {
            goal.spent.continuations += 1;
            Working
        }
        (Cause::AfterWait, state) if state.is_pursued() && goal.is_exhausted() => Paused(Halt::OutOfBudget),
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

fn end_run(goal: &mut Goal, outcome: RunOutcome, took: Duration, rules: &Rules) -> GoalState {
    use GoalState::*;
    if !goal.state.is_waiting() {
        goal.spent.time += took;
        goal.cost.time += took;
    }
    if goal.state == Working && !matches!(outcome, RunOutcome::Outage { made_steps: false, .. }) {
        goal.outage = Outage::default();
    }
    match outcome {
        RunOutcome::Waits(until) if matches!(goal.state, Working | Waiting(..)) => {
            goal.spent.waits += 1;
            if goal.is_exhausted() { Paused(Halt::OutOfBudget) } else { Waiting(until, Wait::Asked) }
        }
        RunOutcome::Yielded if goal.state == Checking => Working,
        // While the goal waits, the runs in its thread are not its own.
        _ if goal.state != Working => goal.state,
        RunOutcome::Answered => Checking,
        RunOutcome::Question => NeedsYou(Need::Answer),
        RunOutcome::Approval { serves_goal: true } => NeedsYou(Need::Approval),
        RunOutcome::Approval { serves_goal: false }
        | RunOutcome::Stopped
        | RunOutcome::Yielded
        | RunOutcome::Waits(_) => Working,
        RunOutcome::Outage { retry_after, .. } => {
            wait_out(goal, retry_after, rules).map_or(Paused(Halt::RunFailed), |until| Waiting(until, Wait::Model))
        }
        RunOutcome::Failed => Paused(Halt::RunFailed),
        RunOutcome::Cancelled if goal.time_left().is_some_and(|left| left.is_zero()) => Paused(Halt::OutOfBudget),
        RunOutcome::Cancelled => Paused(Halt::Requested),
    }
}

/// When to try the provider again, if at all. The waits are added up, so that our own downtime does not count.
fn wait_out(goal: &mut Goal, retry_after: Duration, rules: &Rules) -> Option<Time> {
    let left = LONGEST_OUTAGE.checked_sub(goal.outage.waited).filter(|left| !left.is_zero() && retry_after <= *left)?;
    goal.outage.failures += 1;
    let wait = backoff(FIRST_OUTAGE_WAIT, goal.outage.failures, LONGEST_OUTAGE_WAIT).max(retry_after).min(left);
    goal.outage.waited += wait;
    Some(rules.now + wait)
}

/// A turn that a person asked for may be about something else, so only a continuation can count as a stall.
fn weigh(goal: &mut Goal, verdict: &Verdict, was_continuation: bool, rules: &Rules) -> GoalState {
    goal.plan.clone_from(&verdict.plan);
    goal.note.clone_from(&verdict.note);
    goal.needs_mirroring = true;
    goal.work.files.retain(|deliverable| !verdict.broken_files.contains(&deliverable.file));
    if let Some(doubts) = &verdict.doubts {
        goal.work.doubts.clone_from(doubts);
    }
    goal.stalls = if verdict.made_progress { 0 } else { goal.stalls + u32::from(was_continuation) };
    match verdict.standing {
        Standing::Met => GoalState::Met,
        Standing::NeedsOpinion => GoalState::NeedsYou(Need::Opinion),
        Standing::NeedsUser => GoalState::NeedsYou(Need::Reply),
        Standing::Blocked => GoalState::Paused(Halt::Blocked),
        Standing::NotYet if goal.stalls >= rules.max_stalls.max(1) => GoalState::Paused(Halt::NoProgress),
        Standing::NotYet if goal.is_spent() => GoalState::Paused(Halt::OutOfBudget),
        Standing::NotYet => GoalState::Working,
    }
}
