//! Stores polled updates, so that they may be confirmed.
//!
//! Telegram shows only the oldest 100 updates that are not confirmed, so one that cannot be admitted would in the end
//! hide all that is newer. It is deferred instead: stored as it came, with the rest of its chat, and tried from there.

use super::{Telegram, decode::Event, intake::locate};
use crate::{
    channel::{Channel, Inlet, Post, RawUpdate, SendError, parts, retry::until_stored},
    chat::{ChatId, Inbound, backoff},
    i18n::t,
    store::{DeferOutcome, MessagePart, StoreError},
};
use futures_util::future::join_all;
use serde_json::Value;
use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};
use tokio::{
    sync::{Mutex, Notify},
    time::{Instant, sleep, timeout},
};

/// An admission that takes longer counts as failed, since the next poll waits for it.
const PATIENCE: Duration = Duration::from_secs(15);
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// A replica that has lost its role may defer an update after this one has taken over.
const LOOK_EVERY: Duration = Duration::from_secs(60);
const TELL_EVERY: Duration = Duration::from_secs(60);

pub struct Update {
    pub body: Value,
    pub event: Option<Event>,
}

enum Outcome {
    Admitted,
    Deferred,
    ChatFull,
    NoRoom,
}

pub struct Backlog<'a> {
    telegram: &'a Telegram,
    inlet: &'a dyn Inlet,
    /// The chats that have deferred updates. Locked while updates are deferred, so that it misses none.
    chats: Mutex<HashSet<ChatId>>,
    has_new_chat: Notify,
    /// When each full chat was last told so.
    told_at: Mutex<HashMap<ChatId, Instant>>,
}

impl<'a> Backlog<'a> {
    pub async fn open(telegram: &'a Telegram, inlet: &'a dyn Inlet) -> Self {
        let backlog =
            Self { telegram, inlet, chats: Mutex::default(), has_new_chat: Notify::new(), told_at: Mutex::default() };
        backlog.read_chats().await;
        backlog
    }

    /// Returns once each update is admitted, deferred or refused. Chats go side by side.
    pub async fn store(&self, updates: Vec<Update>) {
        let mut chats: Vec<(ChatId, Vec<Update>)> = Vec::new();
        for update in updates {
            let chat = update.event.as_ref().and_then(Event::chat).unwrap_or_else(|| ChatId::new(""));
            match chats.iter().position(|(known, _)| *known == chat) {
                Some(index) => chats[index].1.push(update),
                None => chats.push((chat, vec![update])),
            }
        }
        let stores: Vec<_> = chats.iter().map(|(chat, updates)| self.store_chat(chat, updates)).collect();
        join_all(stores).await;
    }

    async fn store_chat(&self, chat: &ChatId, mut updates: &[Update]) {
        let Telegram { id, lang, health, .. } = self.telegram;
        while !updates.is_empty() {
            match until_stored(id, *lang, health, move || self.admit_or_defer(chat, updates)).await {
                Outcome::Admitted => updates = &updates[1..],
                Outcome::Deferred => return,
                Outcome::ChatFull => {
                    let Err(error) = self.refuse(chat, updates).await else { return };
                    tracing::warn!(channel = %id, %chat, %error, "cannot tell a chat that its messages are refused");
                    sleep(LONGEST_WAIT).await;
                }
                Outcome::NoRoom => {
                    let problem = t!(*lang, "telegram-deferred-full");
                    tracing::error!(channel = %id, "{problem}");
                    health.report(problem);
                    sleep(LONGEST_WAIT).await;
                }
            }
        }
    }

    /// Admits the first of `updates`, or else defers them all. In an outage both fail, and Telegram keeps them.
    async fn admit_or_defer(&self, chat: &ChatId, updates: &[Update]) -> Result<Outcome, StoreError> {
        let is_behind_others = self.chats.lock().await.contains(chat);
        let cause = if is_behind_others {
            None
        } else {
            let Err(cause) = self.admit(updates[0].event.as_ref()).await else { return Ok(Outcome::Admitted) };
            Some(cause)
        };
        let mut raw = Vec::with_capacity(updates.len());
        for update in updates {
            raw.push(self.raw(update).await);
        }
        let mut chats = self.chats.lock().await;
        match self.inlet.defer(&self.telegram.id, chat, raw).await? {
            DeferOutcome::Stored => {}
            DeferOutcome::ChatFull => return Ok(Outcome::ChatFull),
            DeferOutcome::ChannelFull => return Ok(Outcome::NoRoom),
        }
        if chats.insert(chat.clone()) {
            self.has_new_chat.notify_one();
        }
        if let Some(cause) = cause {
            self.report(chat, cause);
        }
        Ok(Outcome::Deferred)
    }

    /// The table of topics or of parts may be what fails for this chat, and must not keep it from being deferred.
    async fn raw(&self, Update { body, event }: &Update) -> RawUpdate {
        let (inbound, is_talk) = match event {
            Some(Event::Heard(heard)) => {
                let inbound = locate(self.inlet, heard).await.unwrap_or_else(|_| heard.inbound.clone());
                let is_talk = self.is_talk(&inbound, heard.part.as_ref()).await;
                (Some(inbound), is_talk)
            }
            Some(Event::Post(comments)) => {
                // The comments that are deferred behind it are located by this.
                self.inlet.note_topic(comments).await.ok();
                (None, false)
            }
            _ => (None, false),
        };
        let body = if is_talk { without_quote(body.clone()).to_string() } else { body.to_string() };
        RawUpdate { body, inbound, is_talk }
    }

    async fn is_talk(&self, inbound: &Inbound, part: Option<&MessagePart>) -> bool {
        let Some(part) = part else { return false };
        !parts::is_addressed(self.inlet, inbound, part).await.unwrap_or(inbound.addressed)
    }

    /// Tells the chat that `updates` are not taken; directly, since the database fails for it. After an error they
    /// must not be confirmed.
    async fn refuse(&self, chat: &ChatId, updates: &[Update]) -> Result<(), SendError> {
        let Telegram { id, lang, .. } = self.telegram;
        let is_told = self.told_at.lock().await.get(chat).is_some_and(|at| at.elapsed() < TELL_EVERY);
        let first = updates.iter().find_map(|update| update.event.as_ref()?.inbound());
        if let Some(inbound) = first.filter(|_| !is_told) {
            let text = t!(inbound.sender.lang.unwrap_or(*lang), "telegram-chat-full");
            let post = Post { text, ..Post::default() };
            match self.telegram.send(&inbound.address, &post).await {
                Ok(_) | Err(SendError::Refused(_)) => {}
                Err(error) => return Err(error),
            }
            let mut told_at = self.told_at.lock().await;
            told_at.retain(|_, at| at.elapsed() < TELL_EVERY);
            told_at.insert(chat.clone(), Instant::now());
        }
        let count = updates.len();
        tracing::error!(channel = %id, %chat, count, "updates were refused: the chat has its share of deferred_updates");
        Ok(())
    }

    /// Tries the deferred updates again, without end.
    pub async fn retry(&self) {
        let mut failures = 0_u32;
        loop {
            let chats = self.chats.lock().await.clone();
            let mut has_moved = false;
            for chat in &chats {
                match self.retry_page(chat).await {
                    Ok(()) => has_moved = true,
                    Err(cause) if failures.is_power_of_two() => self.report(chat, cause),
                    Err(_) => {}
                }
            }
            failures = if has_moved || chats.is_empty() { 0 } else { failures.saturating_add(1) };
            if !has_moved {
                let wait = if chats.is_empty() { LOOK_EVERY } else { backoff(FIRST_WAIT, failures, LONGEST_WAIT) };
                let _ = timeout(wait, self.has_new_chat.notified()).await;
            }
            self.read_chats().await;
        }
    }

    /// An update that is admitted but not removed comes again, as any redelivery may.
    async fn retry_page(&self, chat: &ChatId) -> anyhow::Result<()> {
        let channel = &self.telegram.id;
        for update in self.inlet.deferred(channel, chat).await? {
            let raw: Value = serde_json::from_str(&update.body).unwrap_or_default();
            let event = self.telegram.read(&raw, true).await?;
            self.admit(event.as_ref()).await?;
            self.inlet.remove_deferred(channel, chat, &update).await?;
        }
        Ok(())
    }

    async fn admit(&self, event: Option<&Event>) -> anyhow::Result<()> {
        if let Some(event) = event {
            timeout(PATIENCE, self.telegram.admit(self.inlet, event)).await??;
        }
        Ok(())
    }

    async fn read_chats(&self) {
        let Telegram { id, lang, health, .. } = self.telegram;
        until_stored(id, *lang, health, || self.try_read_chats()).await;
    }

    async fn try_read_chats(&self) -> Result<(), StoreError> {
        let mut chats = self.chats.lock().await;
        *chats = HashSet::from_iter(self.inlet.deferred_chats(&self.telegram.id).await?);
        Ok(())
    }

    fn report(&self, chat: &ChatId, cause: anyhow::Error) {
        let problem = t!(self.telegram.lang, "telegram-deferred", cause = cause.to_string());
        tracing::error!(channel = %self.telegram.id, %chat, "{problem}");
    }
}

/// A reply holds someone else's words, which their `/forget me` would not find. A channel's post gives the address.
fn without_quote(mut update: Value) -> Value {
    let is_under_post = update["message"]["reply_to_message"]["is_automatic_forward"] == true;
    if let Some(message) = update.get_mut("message").and_then(Value::as_object_mut) {
        message.retain(|field, _| match field.as_str() {
            "reply_to_message" => is_under_post,
            "quote" | "external_reply" => false,
            _ => true,
        });
    }
    update
}
