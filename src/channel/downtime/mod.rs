//! Reads what was said while no socket was open, on a platform whose history has to be asked for chat by chat.
//!
//! A conversation is read once for each connection: by the sweep, or ahead of its first new message, whichever comes
//! first. Nothing counts as heard until the sweep has ended, so one that is cut short loses nothing.

mod agenda;
mod ledger;

pub use ledger::{Gap, Ledger, TimeFormat};

use self::agenda::{Agenda, Step};
use super::SendError;
use crate::chat::{Address, MessageId, Time, backoff};
use async_trait::async_trait;
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc, time::Duration};
use tokio::{
    sync::{Mutex as AsyncMutex, Notify},
    time::{Instant, sleep, timeout, timeout_at},
};

/// For events on their way, and for the difference between the platform's clock and ours.
pub const MARGIN: Duration = Duration::from_secs(120);
/// A reconnection or a restart, with the margin.
const BRIEF: Duration = Duration::from_secs(600);
/// The steps before the pace sets in.
const BURST: usize = 20;
/// How long a new message waits for what its conversation missed.
const PATIENCE: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_millis(1500);
const NOTE_EVERY: Duration = Duration::from_secs(60);

#[async_trait]
pub trait History: Sync {
    /// The chats that the platform lists for the bot.
    async fn chats(&self) -> Result<Vec<Address>, SendError>;
    /// Admits what was missed, oldest first, and gives the topics that came to light.
    async fn read(&self, gap: &Gap) -> Result<Vec<Address>, SendError>;
}

pub struct Rules {
    /// Between the sweep's steps.
    pub pace: Duration,
    pub slowest_retry: Duration,
    /// How many conversations the sweep reads. With none, a new message has nothing read either.
    pub most: usize,
    /// The same after a brief gap. Those are frequent, and a platform may count every call.
    pub most_if_brief: usize,
    /// For how long the platform itself repeats what no socket took.
    pub repeats_for: Duration,
    /// Tells the operator which messages no history shows.
    pub out_of_reach: String,
}

/// What one connection knows of the time before it.
pub struct Downtime<'a> {
    pub ended: Time,
    /// `None` at the first start, before which nothing is owed.
    since: Option<Time>,
    ledger: Arc<Ledger<'a>>,
    rules: Rules,
    /// The last message that was admitted in each conversation.
    cursors: HashMap<Address, MessageId>,
    /// Each is locked while its conversation is being read.
    is_read: Mutex<HashMap<Address, Arc<AsyncMutex<bool>>>>,
    agenda: Mutex<Agenda>,
    more_to_read: Notify,
}

impl<'a> Downtime<'a> {
    pub async fn load(ledger: Arc<Ledger<'a>>, rules: Rules) -> Self {
        // In this order, a cursor that has passed a gap never comes without that gap.
        let (cursors, since) = (ledger.cursors().await, ledger.load().await);
        let is_brief = since.is_some_and(|since| Time::now().since(since) < BRIEF);
        let most = if is_brief { rules.most_if_brief } else { rules.most };
        let agenda = Agenda::new(cursors.iter().map(|cursor| &cursor.address), most);
        Self {
            ended: Time::now(),
            since,
            ledger,
            rules,
            cursors: cursors.into_iter().map(|cursor| (cursor.address, cursor.last)).collect(),
            is_read: Mutex::default(),
            agenda: Mutex::new(agenda),
            more_to_read: Notify::new(),
        }
    }

    pub async fn gap(&self, address: &Address) -> Gap {
        let (since, after) = (self.since.unwrap_or(self.ended), self.cursors.get(address).cloned());
        self.ledger.overtaken(address).await.unwrap_or_else(|| Gap { address: address.clone(), since, after })
    }

    /// Catches up on every conversation, and from then on notes how far all is heard. It never returns.
    pub async fn keep_up(&self, history: &dyn History) {
        let channel = self.ledger.channel();
        if let Some(since) = self.since {
            if self.ended.since(since) > self.rules.repeats_for {
                let (from, until) = (since.rfc3339(), self.ended.rfc3339());
                tracing::warn!(%channel, from, until, "{}", self.rules.out_of_reach);
            }
            self.sweep(history).await;
            let unread = self.agenda.lock().left_out();
            if unread > 0 {
                tracing::warn!(%channel, unread, "some conversations are not caught up on: over catch_up_chats");
            }
        }
        loop {
            if timeout(NOTE_EVERY, self.more_to_read.notified()).await.is_err() {
                self.ledger.note_heard().await;
            }
            if self.since.is_some() {
                self.sweep(history).await;
            }
        }
    }

    /// Comes before a new message is stored. If the history fails or is slow, the message goes ahead of it.
    pub async fn read_ahead(&self, history: &dyn History, address: &Address) {
        if self.since.is_none() || self.rules.most == 0 {
            return;
        }
        let (deadline, mut is_late) = (Instant::now() + PATIENCE, false);
        for place in after_its_chat(address) {
            is_late = is_late
                || self.ledger.overtaken(&place).await.is_some()
                || !timeout_at(deadline, self.read_once(history, &place)).await.is_ok_and(|read| read.is_ok());
            if is_late {
                let gap = self.gap(&place).await;
                if self.ledger.overtake(gap).await {
                    self.agenda.lock().hurry(place);
                    self.more_to_read.notify_one();
                }
            }
        }
    }

    /// A step that fails goes behind others, and is never given up.
    async fn sweep(&self, history: &dyn History) {
        for address in self.ledger.all_overtaken().await {
            self.agenda.lock().hurry(address);
        }
        let (mut steps, mut failures) = (0_usize, 0_u32);
        loop {
            let Some(task) = self.agenda.lock().take() else { return };
            steps += 1;
            if steps > BURST {
                sleep(self.rules.pace).await;
            }
            let Err(error) = self.take_step(history, &task.step).await else {
                failures = 0;
                continue;
            };
            failures = failures.saturating_add(1);
            self.agenda.lock().put_back(task);
            if let SendError::RateLimited(wait) = error {
                sleep(wait.min(self.rules.slowest_retry)).await;
            } else {
                let wait = backoff(FIRST_RETRY, failures, self.rules.slowest_retry);
                timeout(wait, self.more_to_read.notified()).await.ok();
            }
        }
    }

    async fn take_step(&self, history: &dyn History, step: &Step) -> Result<(), SendError> {
        let Step::Read(address) = step else { return self.follow_up(None, history.chats().await) };
        for place in after_its_chat(address) {
            self.read_once(history, &place).await?;
        }
        Ok(())
    }

    async fn read_once(&self, history: &dyn History, address: &Address) -> Result<(), SendError> {
        let slot = self.is_read.lock().entry(address.clone()).or_default().clone();
        let mut is_read = slot.lock().await;
        if !*is_read || self.ledger.overtaken(address).await.is_some() {
            let gap = self.gap(address).await;
            self.follow_up(Some(address), history.read(&gap).await)?;
            self.ledger.close(&gap).await;
            *is_read = true;
        }
        Ok(())
    }

    /// Puts what a step found on the agenda. A refusal lasts, so it counts as an answer.
    fn follow_up(&self, read: Option<&Address>, found: Result<Vec<Address>, SendError>) -> Result<(), SendError> {
        let error = match found {
            Ok(found) => {
                for address in found {
                    if self.agenda.lock().add(address) {
                        self.more_to_read.notify_one();
                    }
                }
                return Ok(());
            }
            Err(error) => error,
        };
        let will_retry = matches!(
            error,
            SendError::RateLimited(_) | SendError::NotSent(_) | SendError::Unknown(_) | SendError::Suspended(_)
        );
        let channel = self.ledger.channel();
        match read.map(Address::conversation) {
            Some(conversation) => {
                tracing::warn!(%channel, %conversation, %error, will_retry, "cannot catch up on a chat");
            }
            None => tracing::warn!(%channel, %error, will_retry, "cannot list the chats to catch up on"),
        }
        if will_retry { Err(error) } else { Ok(()) }
    }
}

/// A topic's chat goes first, since the message that made the topic the bot's may wait there.
fn after_its_chat(address: &Address) -> Vec<Address> {
    let mut places = vec![Address { topic: None, ..address.clone() }, address.clone()];
    places.dedup();
    places
}
