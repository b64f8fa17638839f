//! Jobs that run in order within a chat, and side by side across chats.

use crate::chat::ChatId;
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use std::collections::{HashMap, VecDeque, hash_map::Entry};

/// With this many jobs in hand, an adapter leaves further events with its platform.
pub const MOST_IN_HAND: usize = 10_000;

type Job<'a, T> = BoxFuture<'a, (ChatId, T)>;

/// The jobs move on only while [`Lanes::finished`] is awaited.
pub struct Lanes<'a, T> {
    /// A chat is in the map while one of its jobs is under way.
    waiting: HashMap<ChatId, VecDeque<Job<'a, T>>>,
    under_way: FuturesUnordered<Job<'a, T>>,
    in_hand: usize,
}

impl<T> Default for Lanes<'_, T> {
    fn default() -> Self {
        Self { waiting: HashMap::new(), under_way: FuturesUnordered::new(), in_hand: 0 }
    }
}

impl<'a, T> Lanes<'a, T> {
    /// `start` is called in the job's turn, so that a job which waits takes no more room than its event.
    pub fn push(&mut self, chat: ChatId, start: impl FnOnce() -> BoxFuture<'a, T> + Send + 'a)
    where
        T: 'a,
    {
        let lane = self.waiting.entry(chat.clone());
        let job = async move {
            let started = start();
            let outcome = started.await;
            (chat, outcome)
        };
        match lane {
            Entry::Occupied(mut lane) => lane.get_mut().push_back(job.boxed()),
            Entry::Vacant(lane) => {
                lane.insert(VecDeque::new());
                self.under_way.push(job.boxed());
            }
        }
        self.in_hand += 1;
    }

    /// The next job to finish; `None` if there is none. It is safe to cancel.
    pub async fn finished(&mut self) -> Option<(ChatId, T)> {
        let (chat, outcome) = self.under_way.next().await?;
        self.in_hand -= 1;
        match self.waiting.get_mut(&chat).and_then(VecDeque::pop_front) {
            Some(job) => self.under_way.push(job),
            None => drop(self.waiting.remove(&chat)),
        }
        Some((chat, outcome))
    }

    pub fn in_hand(&self) -> usize {
        self.in_hand
    }
}
