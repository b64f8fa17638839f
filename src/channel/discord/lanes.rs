//! Works off what the socket heard: in order within a chat, and chats side by side.

use super::intake::{Intake, Job};
use futures_util::{StreamExt, stream::FuturesUnordered};
use serenity::all::{ChannelId, MessageId};
use std::collections::{HashMap, VecDeque, hash_map::Entry};
use tokio::sync::mpsc;

/// With this many jobs in hand, the socket is left unread.
const MOST_IN_HAND: usize = 2048;

pub enum Heard {
    Job(Job),
    /// Every message up to this one, in any chat, has been queued.
    Until(MessageId),
}

/// Returns once the queue is closed and everything in it is done.
pub async fn run(mut queue: mpsc::Receiver<Heard>, intake: &Intake<'_>) {
    // A chat is in the map while one of its jobs is under way.
    let mut waiting: HashMap<ChannelId, VecDeque<Job>> = HashMap::new();
    let mut under_way = FuturesUnordered::new();
    let (mut in_hand, mut heard, mut noted) = (0, None, None);
    loop {
        if let Some(until) = heard.filter(|_| in_hand == 0 && heard != noted) {
            intake.note_heard(until).await;
            noted = heard;
        }
        tokio::select! {
            Some(next) = queue.recv(), if in_hand < MOST_IN_HAND => {
                let job = match next {
                    Heard::Job(job) => job,
                    Heard::Until(message) => {
                        heard = Some(message);
                        continue;
                    }
                };
                in_hand += 1;
                match waiting.entry(job.chat()) {
                    Entry::Occupied(mut lane) => lane.get_mut().push_back(job),
                    Entry::Vacant(lane) => {
                        lane.insert(VecDeque::new());
                        under_way.push(work(intake, job));
                    }
                }
            }
            Some(chat) = under_way.next() => {
                in_hand -= 1;
                match waiting.get_mut(&chat).and_then(VecDeque::pop_front) {
                    Some(job) => under_way.push(work(intake, job)),
                    None => drop(waiting.remove(&chat)),
                }
            }
            else => return,
        }
    }
}

async fn work(intake: &Intake<'_>, job: Job) -> ChannelId {
    let chat = job.chat();
    match job {
        Job::Message(message) => intake.take_message(&message).await,
        Job::Interaction(interaction) => intake.take_interaction(*interaction).await,
        Job::CatchUp { chat, after } => intake.catch_up(chat, after).await,
    }
    chat
}
