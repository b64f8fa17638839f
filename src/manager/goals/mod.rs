//! Goals: written, saved, pursued and shown.

mod card;
mod follow_up;
mod pursue;
mod save;
mod state;
mod synthesize;

use crate::{chat::GoalRefusal, gateway::Refusal};

fn goal_refusal(refusal: Refusal) -> GoalRefusal {
    match refusal {
        Refusal::Goal(refusal) => refusal,
        Refusal::Unreachable => GoalRefusal::Unreachable,
        Refusal::Denied => GoalRefusal::ModelDenied,
        Refusal::Busy => GoalRefusal::Busy,
        Refusal::ThreadMissing => GoalRefusal::NoContext,
        Refusal::Unsupported | Refusal::Invalid => GoalRefusal::Rejected,
    }
}
