//! Whether a button that was sent earlier is still of use.

use crate::{
    chat::{Action, GoalAction},
    store::Conversation,
};

/// False once the conversation's pause, draft, offer or goal that `action` is about has gone.
pub fn still_applies(conversation: &Conversation, action: &Action) -> bool {
    match action {
        Action::Decide(id, _) | Action::Choose(id, _) => conversation.pauses().iter().any(|pause| pause.id == *id),
        Action::Draft(id, _) => conversation.draft.as_ref().is_some_and(|draft| draft.id == *id),
        Action::Forget(id) => conversation.forget_offer.as_ref() == Some(id),
        Action::Goal(_, GoalAction::TakeUp) => true,
        Action::Goal(id, _) => conversation.goal().is_some_and(|goal| goal.id == *id),
        _ => true,
    }
}
