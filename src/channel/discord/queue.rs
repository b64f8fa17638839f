//! Works off what the socket heard.

use super::{
    cursor::Cursor,
    intake::{Intake, Job},
};
use crate::channel::lanes::{Lanes, MOST_IN_HAND};
use futures_util::FutureExt;
use tokio::sync::mpsc;

pub enum Heard {
    Job(Job),
    /// Every message up to here has been queued.
    Until(Cursor),
}

/// Returns once the queue is closed and everything in it is done. What is owed then waits for the next start.
pub async fn run(queue: mpsc::Receiver<Heard>, intake: &Intake<'_>) {
    tokio::select! {
        () = work_off(queue, intake) => {}
        never = intake.retry_owed() => match never {},
    }
}

/// While the lanes are full, the socket is left unread.
async fn work_off(mut queue: mpsc::Receiver<Heard>, intake: &Intake<'_>) {
    let mut lanes = Lanes::<Vec<Job>>::default();
    let mut heard = None::<Cursor>;
    loop {
        let in_hand = lanes.in_hand();
        if let Some(until) = heard.take_if(|_| in_hand == 0) {
            intake.note_heard(until).await;
        }
        tokio::select! {
            Some(next) = queue.recv(), if in_hand < MOST_IN_HAND => match next {
                Heard::Job(job) => push(&mut lanes, intake, job),
                Heard::Until(cursor) => heard = Some(cursor),
            },
            Some((_, sequels)) = lanes.finished() => {
                for job in sequels {
                    push(&mut lanes, intake, job);
                }
            }
            else => return,
        }
    }
}

fn push<'a>(lanes: &mut Lanes<'a, Vec<Job>>, intake: &'a Intake<'a>, job: Job) {
    lanes.push(job.lane(), move || work(intake, job).boxed());
}

/// Gives the jobs that follow from this one.
async fn work(intake: &Intake<'_>, job: Job) -> Vec<Job> {
    match job {
        Job::Message(message) => intake.take_message(&message, false).await,
        Job::Interaction(interaction) => intake.take_interaction(*interaction).await,
        Job::Joining(joining) => intake.take_joining(*joining).await,
        Job::CatchUp(gap) => return intake.catch_up(gap).await,
    }
    Vec::new()
}
