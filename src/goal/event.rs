//! What can happen to a goal.

use super::{Edit, Verdict, Writing};
use crate::chat::{Budget, GoalState, Halt, Sender, Time};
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
    /// Its provider asks to be left alone for this long at least.
    VerifierAway(Duration),
    /// What a gateway's own loop came to, and after how many continuations, if it says.
    Settled(GoalState, Option<u32>),
    /// Its wait is over, or is cut short.
    Woken,
    /// Its owner or an admin has written a message, whose run is about to begin.
    Remarked(Sender, String),
    Amended(Sender, Vec<Edit>),
    /// Its writer has done what it had to.
    Written(Writing),
    /// The person of this name takes it as it is.
    Accepted(String),
    /// The person of this name says yes to what only a person can tell.
    Confirmed(String),
    /// A person says that the result is not right.
    Doubted,
    /// Work has to stop, and people are yet to be told.
    Halted(Halt),
    /// The same, where the reply that is being written tells them.
    HaltedQuietly(Halt),
    /// The gateway no longer has it. What it has instead is someone else's, and is left there.
    Vanished,
    /// A step has left it with no turn, no timer and no open request.
    Stranded,
    Rebudgeted(Budget),
    /// It has come back from a checkpoint.
    Restored,
    Cleared,
    Replaced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Its first run, or its first after a pause.
    Start,
    Continuation,
    AfterWait,
    /// A message or an answer. Where `starts_saved`, any message sets a saved goal going.
    Message {
        starts_saved: bool,
    },
    /// A message that leaves a question open, since it came before that.
    Aside,
    /// A decision on an approval.
    Decision {
        serves_goal: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOutcome {
    /// Or has used up the steps of one turn.
    Answered,
    Question,
    Approval {
        serves_goal: bool,
    },
    /// It has made way for a person's message.
    Yielded,
    Waits(Time),
    Outage {
        retry_after: Duration,
        made_steps: bool,
    },
    Failed,
    /// By a deadline, or on the gateway.
    Cancelled,
    /// By a person, whose command has already said what that means for the goal.
    Stopped,
}
