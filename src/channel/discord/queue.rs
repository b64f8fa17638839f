//! Works off what the socket heard.

use super::intake::{Intake, Job};
use crate::channel::lanes::{Lanes, MOST_IN_HAND};
use futures_util::FutureExt;
use serenity::all::MessageId;
use tokio::sync::mpsc;

pub enum Heard {
    Job(Job),
    /// Every message up to this one, in any chat, has been queued.
    Until(MessageId),
}

/// Returns once the queue is closed and everything in it is done. While the lanes are full, the socket is left unread.
pub async fn run(mut queue: mpsc::Receiver<Heard>, intake: &Intake<'_>) {
    let mut lanes = Lanes::<Option<Job>>::default();
    let (mut heard, mut noted) = (None, None);
    loop {
        let in_hand = lanes.in_hand();
        if let Some(until) = heard.filter(|_| in_hand == 0 && heard != noted) {
            intake.note_heard(until).await;
            noted = heard;
        }
        tokio::select! {
            Some(next) = queue.recv(), if in_hand < MOST_IN_HAND => match next {
                Heard::Job(job) => push(&mut lanes, intake, job),
                Heard::Until(message) => heard = Some(message),
            },
            Some((_, sequel)) = lanes.finished() => {
                if let Some(job) = sequel {
                    push(&mut lanes, intake, job);
                }
            }
            else => return,
        }
    }
}

fn push<'a>(lanes: &mut Lanes<'a, Option<Job>>, intake: &'a Intake<'a>, job: Job) {
    lanes.push(job.lane(), move || work(intake, job).boxed());
}

/// Gives the job that follows from this one, if any.
async fn work(intake: &Intake<'_>, job: Job) -> Option<Job> {
    match job {
        Job::Message(message) => intake.take_message(&message, false).await,
        Job::Interaction(interaction) => intake.take_interaction(*interaction).await,
        Job::Joining(joining) => intake.take_joining(*joining).await,
        Job::CatchUp(gap) => intake.catch_up(gap).await,
        Job::FindDirectChat { user, after } => return intake.find_direct_chat(user, after).await.map(Job::CatchUp),
    }
    None
}
