//! What follows a verdict.

use super::{Standing, Verdict};
use crate::chat::{Goal, GoalState, Halt, Prompt};

/// Takes the verdict into `goal`, and returns its next state. `Running` means that a continuation is due.
///
/// A turn that a person asked for may be about something else, so only a continuation can count as a stall.
pub fn next_state(goal: &mut Goal, verdict: Option<Verdict>, was_continuation: bool, max_stalls: u32) -> GoalState {
    let Some(verdict) = verdict else { return GoalState::Halted(Halt::Unjudged) };
    goal.plan.criteria = verdict.criteria;
    goal.stalls = if verdict.made_progress { 0 } else { goal.stalls + u32::from(was_continuation) };
    match verdict.standing {
        Standing::Met => GoalState::Met,
        Standing::NeedsUser => GoalState::Halted(Halt::NeedsUser),
        Standing::Blocked => GoalState::Halted(Halt::Blocked),
        Standing::NotYet if goal.stalls >= max_stalls.max(1) => GoalState::Halted(Halt::NoProgress),
        Standing::NotYet if is_spent(goal) => GoalState::Halted(Halt::OutOfBudget),
        Standing::NotYet => GoalState::Running,
    }
}

pub fn is_spent(goal: &Goal) -> bool {
    let Goal { budget, spent, .. } = goal;
    spent.continuations >= budget.continuations
        || budget.tokens.is_some_and(|limit| spent.tokens >= limit)
        || budget.time.is_some_and(|limit| spent.time >= limit)
}

/// The hidden message that has the agent go on.
pub fn continuation(goal: &Goal) -> Prompt {
    let open = goal.plan.criteria.iter().filter(|criterion| criterion.evidence.is_none());
    let open: String = open.map(|criterion| format!("\n- {}", criterion.text)).collect();
    let text = format!(
        "The goal is not met yet: {}\nStill to be shown:{open}\n\nDo the next piece of the work now, and write in the \
         goal's language. If you need something from the user, or cannot go on, say so.",
        goal.plan.objective
    );
    Prompt { hidden: true, ..Prompt::text(text) }
}
