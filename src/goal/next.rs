//! What follows a verdict.

use super::{Language, Standing, Verdict};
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
    let objective = &goal.plan.objective;
    // A small model goes on in the language that it was last spoken to in.
    let text = match Language::of([objective.as_str()]) {
        Language::Chinese => format!(
            "目标还没有达成：{objective}\n还需要做到：{open}\n\n现在就做下一步，需要时调用工具，并用中文回答。如果需要用户提供什么，或者无法继续，请直说。"
        ),
        _ => format!(
            "The goal is not met yet: {objective}\nStill to be shown:{open}\n\nDo the next piece of the work now, with \
             your tools where it needs them, and write in the goal's language. If you need something from the user, or \
             cannot go on, say so."
        ),
    };
    Prompt { hidden: true, ..Prompt::text(text) }
}
