//! The events that have been polled, and are not stored yet.
//!
//! Telegram shows only the oldest 100 updates that are not confirmed, so one that cannot be stored would in the end
//! hide all that is newer. Only then, and only if the database works for others, it is confirmed, and tried again
//! from memory.

use super::{Telegram, decode::Event};
use crate::{
    channel::{
        Inlet,
        lanes::{Lanes, MOST_IN_HAND},
        retry::until_stored,
    },
    chat::{ChatId, MessageId},
    i18n::t,
};
use futures_util::FutureExt;
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    mem,
    pin::pin,
    sync::Arc,
    time::Duration,
};
use tokio::time::{Instant, sleep_until, timeout_at};

/// How long the next poll waits for a chat that is slow or failing.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Backlog<'a> {
    telegram: &'a Telegram,
    inlet: &'a dyn Inlet,
    lanes: Lanes<'a, bool>,
    /// How many of each chat's first events have been confirmed all the same.
    held: HashMap<ChatId, usize>,
    /// The chats whose latest attempt failed. A trial write clears those that are not held.
    failing: Arc<Mutex<HashSet<ChatId>>>,
    /// Since the last confirmation, some chat's event was stored.
    has_stored: bool,
    /// Since the last confirmation, a trial write was made, and the latest worked.
    was_writable: bool,
}

impl<'a> Backlog<'a> {
    pub fn new(telegram: &'a Telegram, inlet: &'a dyn Inlet) -> Self {
        let (lanes, held, failing) = (Lanes::default(), HashMap::new(), Arc::default());
        Self { telegram, inlet, lanes, held, failing, has_stored: false, was_writable: false }
    }

    pub fn add(&mut self, events: Vec<Event>) {
        let (telegram, inlet) = (self.telegram, self.inlet);
        for event in events {
            let (chat, failing) = (event.chat().unwrap_or_else(|| ChatId::new("")), self.failing.clone());
            self.lanes.push(chat.clone(), move || store(telegram, inlet, event, chat, failing).boxed());
        }
    }

    /// Awaits `other`, and goes on storing meanwhile.
    pub async fn beside<T>(&mut self, other: impl Future<Output = T>) -> T {
        let mut other = pin!(other);
        loop {
            tokio::select! {
                outcome = &mut other => return outcome,
                Some((chat, is_new)) = self.lanes.finished() => self.note_stored(&chat, is_new),
            }
        }
    }

    /// Whether all that was polled may be confirmed. `full_until` is the last update of a batch that has no room left.
    pub async fn settle(&mut self, full_until: Option<i32>) -> bool {
        let deadline = Instant::now() + PATIENCE;
        while self.has_unconfirmed() {
            if full_until.is_some() && self.is_known_fault() {
                break;
            }
            let Ok(Some((chat, is_new))) = timeout_at(deadline, self.lanes.finished()).await else { break };
            self.note_stored(&chat, is_new);
        }
        let is_stored = !self.has_unconfirmed();
        let may_confirm = match full_until {
            Some(last) if !is_stored => self.set_aside(last).await,
            _ => is_stored,
        };
        if may_confirm {
            (self.has_stored, self.was_writable) = (false, false);
        } else {
            // The next poll will not wait, as Telegram still has these updates.
            self.beside(sleep_until(deadline)).await;
        }
        may_confirm
    }

    /// Holds the events that are not stored, if the fault is their chats' own.
    async fn set_aside(&mut self, last: i32) -> bool {
        let is_known = self.is_known_fault();
        let is_their_own = is_known || self.fails_apart();
        if !is_their_own || self.lanes.in_hand() > MOST_IN_HAND {
            return false;
        }
        let (telegram, inlet, last) = (self.telegram, self.inlet, MessageId::new(last.to_string()));
        let is_writable = self.beside(inlet.note_heard(&telegram.id, &last)).await.is_ok();
        // One good write may be the end of an outage. A chat must fail again after it, and a second write must work.
        let is_proven = mem::replace(&mut self.was_writable, is_writable) || is_known;
        if !is_writable || !is_proven {
            self.failing.lock().retain(|chat| self.held.contains_key(chat));
            return false;
        }
        self.held = self.lanes.lengths();
        for (chat, count) in &self.held {
            tracing::error!(channel = %telegram.id, %chat, "{}", t!(telegram.lang, "telegram-held", count = *count));
        }
        true
    }

    fn has_unconfirmed(&self) -> bool {
        self.lanes.in_hand() > self.held.values().sum::<usize>()
    }

    /// The chats with unconfirmed events, if every one of them is failing.
    fn stuck(&self) -> Option<Vec<ChatId>> {
        let unconfirmed = self.lanes.lengths().into_iter().filter(|(chat, length)| self.held.get(chat) != Some(length));
        let failing = self.failing.lock();
        unconfirmed.map(|(chat, _)| failing.contains(&chat).then_some(chat)).collect()
    }

    /// Either one chat alone fails, or others have got through.
    fn fails_apart(&self) -> bool {
        self.stuck().is_some_and(|chats| self.has_stored || chats.len() == 1)
    }

    /// Only chats that have been set aside before are in the way.
    fn is_known_fault(&self) -> bool {
        !self.held.is_empty() && self.stuck().is_some_and(|chats| chats.iter().all(|chat| self.held.contains_key(chat)))
    }

    fn note_stored(&mut self, chat: &ChatId, is_new: bool) {
        self.has_stored |= is_new;
        self.failing.lock().remove(chat);
        if let Some(count) = self.held.remove(chat).filter(|count| *count > 1) {
            self.held.insert(chat.clone(), count - 1);
        }
    }
}

impl Drop for Backlog<'_> {
    fn drop(&mut self) {
        let telegram = self.telegram;
        for (chat, count) in &self.held {
            tracing::error!(channel = %telegram.id, %chat, "{}", t!(telegram.lang, "telegram-lost", count = *count));
        }
    }
}

async fn store(
    telegram: &Telegram,
    inlet: &dyn Inlet,
    event: Event,
    chat: ChatId,
    failing: Arc<Mutex<HashSet<ChatId>>>,
) -> bool {
    let attempt = || async {
        let outcome = telegram.admit(inlet, &event).await;
        if outcome.is_err() {
            failing.lock().insert(chat.clone());
        }
        outcome
    };
    until_stored(&telegram.id, telegram.lang, &telegram.health, attempt).await
}
