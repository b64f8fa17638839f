//! One budget for each chat and one for the bot. Sends, edits and typing all draw on both.
//!
//! Not `governor`: it can neither book a later slot nor look without spending, and the priorities need both.

use crate::{
    channel::Capabilities,
    chat::{Address, ChatId},
};
use parking_lot::Mutex;
use std::{collections::HashMap, time::Duration};
use tokio::time::Instant;

/// How many calls a rested chat takes at once.
const CHAT_BURST: f64 = 4.0;
/// A rested bot takes this many seconds' worth of calls at once.
const BOT_BURST_SECONDS: f64 = 0.5;
/// Calls a second. A rate below this, or one that is not a number, would stop delivery altogether.
const SLOWEST: f64 = 0.001;

/// A call that may be dropped. Finals have no priority: they are booked, and all else yields to a booking.
#[derive(Clone, Copy, Debug)]
pub enum Priority {
    Preview,
    Typing,
}

impl Priority {
    /// The share of a burst that it leaves for more important calls.
    fn reserve(self) -> f64 {
        match self {
            Self::Preview => 0.25,
            Self::Typing => 0.5,
        }
    }
}

pub struct Budget {
    capabilities: Capabilities,
    state: Mutex<State>,
}

struct State {
    bot_pace: Pace,
    bot: Bucket,
    passing_pace: Pace,
    passing: Bucket,
    /// Only chats that are not rested. A forum's topics share one entry.
    chats: HashMap<ChatId, Bucket>,
}

#[derive(Clone, Copy)]
struct Pace {
    interval: Duration,
    burst: f64,
}

impl Pace {
    fn new(rate: f64, burst: f64) -> Self {
        Self { interval: Duration::from_secs_f64(rate.max(SLOWEST).recip()), burst }
    }

    fn of_bot(rate: f64) -> Self {
        Self::new(rate, (rate.min(1e6) * BOT_BURST_SECONDS).max(CHAT_BURST))
    }
}

/// A token bucket, kept as the moment when it will be full again.
#[derive(Clone, Copy, Default)]
struct Bucket {
    full_at: Option<Instant>,
    held_until: Option<Instant>,
}

fn until(moment: Option<Instant>, now: Instant) -> Duration {
    moment.map_or(Duration::ZERO, |moment| moment.saturating_duration_since(now))
}

impl Bucket {
    /// How long until a call can be made that leaves the share `reserve` of the burst.
    fn wait(&self, pace: Pace, reserve: f64, now: Instant) -> Duration {
        let slack = pace.interval.mul_f64(pace.burst * (1.0 - reserve) - 1.0);
        until(self.full_at, now).saturating_sub(slack).max(until(self.held_until, now))
    }

    /// Takes the next free slot, and tells how far off it is.
    fn book(&mut self, pace: Pace, now: Instant) -> Duration {
        let wait = self.wait(pace, 0.0, now);
        self.full_at = Some(now + until(self.full_at, now).max(wait) + pace.interval);
        wait
    }
}

impl State {
    fn book_if_free(&mut self, chat: &ChatId, pace: Pace, reserve: f64, now: Instant) -> bool {
        let chat_wait = self.chats.get(chat).copied().unwrap_or_default().wait(pace, reserve, now);
        let is_free = (chat_wait + self.bot.wait(self.bot_pace, reserve, now)).is_zero();
        if is_free {
            self.chats.entry(chat.clone()).or_default().book(pace, now);
            self.bot.book(self.bot_pace, now);
        }
        is_free
    }
}

impl Budget {
    pub fn new(capabilities: Capabilities) -> Self {
        let bot_pace = Pace::of_bot(capabilities.bot_rate);
        Self {
            capabilities,
            state: Mutex::new(State {
                bot_pace,
                bot: Bucket::default(),
                passing_pace: Pace::of_bot(capabilities.preview_rate),
                passing: Bucket::default(),
                chats: HashMap::new(),
            }),
        }
    }

    pub fn share_among(&self, replicas: usize) {
        let (mut state, replicas) = (self.state.lock(), replicas.max(1) as f64);
        state.bot_pace = Pace::of_bot(self.capabilities.bot_rate / replicas);
        state.passing_pace = Pace::of_bot(self.capabilities.preview_rate / replicas);
    }

    /// Books a final's slot in its chat. The caller waits that long, then books the bot's.
    pub fn book_chat(&self, address: &Address, now: Instant) -> Duration {
        self.state.lock().chats.entry(address.chat.clone()).or_default().book(self.chat_pace(address), now)
    }

    pub fn book_bot(&self, now: Instant) -> Duration {
        let state = &mut *self.state.lock();
        state.bot.book(state.bot_pace, now)
    }

    /// Books a final in both budgets, if it need not wait for either.
    pub fn try_book(&self, address: &Address, now: Instant) -> bool {
        self.state.lock().book_if_free(&address.chat, self.chat_pace(address), 0.0, now)
    }

    /// Spends one call if both budgets can spare it now.
    pub fn try_spend(&self, address: &Address, priority: Priority, now: Instant) -> bool {
        let (state, reserve) = (&mut *self.state.lock(), priority.reserve());
        let is_spent = state.passing.wait(state.passing_pace, reserve, now).is_zero()
            && state.book_if_free(&address.chat, self.chat_pace(address), reserve, now);
        if is_spent {
            state.passing.book(state.passing_pace, now);
        }
        is_spent
    }

    /// The platform wants no call in this chat before `end`.
    pub fn hold(&self, address: &Address, end: Instant) {
        let mut state = self.state.lock();
        let chat = state.chats.entry(address.chat.clone()).or_default();
        chat.held_until = chat.held_until.max(Some(end));
    }

    pub fn held_for(&self, address: &Address, now: Instant) -> Duration {
        until(self.state.lock().chats.get(&address.chat).and_then(|chat| chat.held_until), now)
    }

    /// Forgets the chats that are rested, and counts the others.
    pub fn forget_idle(&self, now: Instant) -> usize {
        let chats = &mut self.state.lock().chats;
        chats.retain(|_, chat| chat.full_at.max(chat.held_until) > Some(now));
        chats.shrink_to(chats.len() * 2);
        chats.len()
    }

    fn chat_pace(&self, address: &Address) -> Pace {
        let Capabilities { group_rate, private_rate, .. } = self.capabilities;
        Pace::new(if address.is_group { group_rate } else { private_rate }, CHAT_BURST)
    }
}
