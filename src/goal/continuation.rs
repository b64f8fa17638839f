//! The hidden message that has the agent go on.

use super::Language;
use crate::chat::{Goal, Prompt};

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
