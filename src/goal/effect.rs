//! What has to be done when a goal moves.

use super::{Event, RunOutcome};
use crate::chat::{GoalState, Need, Wait};

/// In the order in which they are to be carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Its verdicts, continuations and timers that are under way no longer count.
    VoidWork,
    /// Drops a waiting continuation and a timer: what comes next sets its own.
    HoldWork,
    UpdateCard,
    /// The audit record's name for the change.
    Record(&'static str),
    /// A gateway's own loop would take its copy up again with the next message.
    DropRemoteCopy,
    /// Sends the answers and files that were held back, without a sound.
    Release,
    /// A new message, so that the phone rings.
    Announce,
    /// In the turn whose run has just ended.
    Check,
    /// In a turn of its own.
    QueueCheck,
    Continue,
    ContinueAfterWait,
    SetTimer,
}

pub(super) fn effects(before: GoalState, after: GoalState, event: &Event) -> Vec<Effect> {
    use {Effect::*, GoalState::*};
    let is_quiet = matches!(
        event,
        Event::HaltedQuietly(_) | Event::Vanished | Event::NotStarted | Event::Cleared | Event::Replaced
    );
    match (event, after) {
        (Event::Restored, _) => vec![VoidWork, UpdateCard, Record("restored")],
        (Event::Rebudgeted(_), _) => vec![UpdateCard],
        (Event::Cleared | Event::Replaced, Met) => vec![VoidWork],
        (Event::Amended(..) | Event::Written(_) | Event::Remarked(..), Cleared) | (Event::Written(_), Met) => {
            Vec::new()
        }
        (Event::Amended(..), _) if before == after => vec![UpdateCard, Record("amended")],
        (Event::Amended(..), _) => vec![UpdateCard, Record("amended"), QueueCheck],
        (Event::Written(writing), _) if writing.edits.is_empty() => {
            Vec::from_iter(writing.criteria.as_ref().map(|_| UpdateCard))
        }
        (Event::Written(_), _) => vec![UpdateCard, Record("amended")],
        (Event::RunEnded { outcome: RunOutcome::Yielded, .. }, Working) => vec![UpdateCard, Continue],
        _ if before == after => Vec::new(),
        (Event::Woken, Checking) => vec![HoldWork, UpdateCard, QueueCheck],
        (Event::Woken, _) => vec![HoldWork, UpdateCard, ContinueAfterWait],
        (_, Checking) => vec![UpdateCard, Check],
        (_, Waiting(_, Wait::Asked)) => vec![HoldWork, UpdateCard, Record("waiting"), SetTimer],
        (_, Waiting(..)) => vec![HoldWork, UpdateCard, SetTimer],
        (Event::Judged { .. }, Working) => vec![UpdateCard, Continue],
        (_, NeedsYou(Need::Answer)) => vec![HoldWork, UpdateCard],
        (Event::RunBegan(..), Working) if before.is_waiting() => vec![HoldWork, UpdateCard],
        _ if before.is_pursued() && after.is_pursued() => vec![UpdateCard],
        (_, Working) => vec![UpdateCard, Record(after.name())],
        _ => {
            let is_accepted = matches!(event, Event::Accepted(_));
            let drops_copy = is_accepted || matches!(after, Paused(_)) && !matches!(event, Event::Vanished);
            let all = [VoidWork, UpdateCard, Record(if is_accepted { "accepted" } else { after.name() })].into_iter();
            let all = all.chain(drops_copy.then_some(DropRemoteCopy)).chain([Release]);
            all.chain((!is_quiet).then_some(Announce)).collect()
        }
    }
}
