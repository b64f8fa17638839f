//! Feishu's history, for what was said while no socket heard it.

use super::{
    Feishu,
    events::Event,
    wire::{Message, Page},
};
use crate::{
    channel::{
        SendError,
        downtime::{Downtime, Gap, History, Ledger, Rules, TimeFormat},
        intake::Intake,
    },
    chat::{Address, ChatId, Receipt, Time},
    i18n::t,
};
use async_trait::async_trait;
use std::{
    collections::HashSet,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};
use tokio::time::sleep;

pub const TIME_FORMAT: TimeFormat =
    TimeFormat { write: |time| time.0.to_string(), read: |millis| millis.parse().ok().map(Time) };
/// Of one conversation's messages. Older ones are asked for a second time, when their turn has come.
const MOST_IN_MEMORY: usize = 500;
/// Reading thousands of conversations on each reconnection would spend a free plan's monthly quota.
const MOST_IF_BRIEF: usize = 100;
/// Each try counts against the monthly quota.
const SLOWEST_RETRY: Duration = Duration::from_secs(1800);

pub struct CatchUp<'a> {
    feishu: &'a Feishu,
    intake: Intake<'a>,
    downtime: Downtime<'a>,
    pace: Duration,
}

/// A chat or a topic, as the history's route names it.
struct Container {
    kind: &'static str,
    id: String,
}

impl<'a> CatchUp<'a> {
    pub async fn load(feishu: &'a Feishu, intake: Intake<'a>, ledger: Arc<Ledger<'a>>) -> Self {
        // Half of what a route takes.
        let pace = Duration::try_from_secs_f64(2.0 / feishu.capabilities.bot_rate).unwrap_or(SLOWEST_RETRY);
        let rules = Rules {
            pace,
            slowest_retry: SLOWEST_RETRY,
            most: feishu.catch_up_chats.unwrap_or(usize::MAX),
            most_if_brief: feishu.catch_up_chats.unwrap_or(MOST_IF_BRIEF),
            repeats_for: Duration::ZERO,
            out_of_reach: t!(feishu.lang, "feishu-out-of-reach"),
        };
        Self { feishu, intake, downtime: Downtime::load(ledger, rules).await, pace }
    }

    pub async fn keep_up(&self) {
        self.downtime.keep_up(self).await;
    }

    /// Stores a new event, behind what its conversation missed.
    pub async fn take(&self, event: Event) -> Receipt {
        if event.may_follow_others() {
            self.downtime.read_ahead(self, &event.address).await;
        }
        self.feishu.admit(&self.intake, event).await
    }

    /// Feishu refuses a group's history to a bot that may not hear its discussion.
    fn is_deaf(&self) -> bool {
        self.feishu.is_deaf.load(Ordering::Relaxed)
    }

    /// A topic's id is in its first message, which is admitted here if it is owed.
    async fn open(&self, gap: &Gap) -> Result<Container, SendError> {
        let Some(root) = &gap.address.topic else {
            return Ok(Container { kind: "chat", id: gap.address.chat.to_string() });
        };
        let mut opening = self.feishu.page(&format!("im/v1/messages/{root}"), &[]).await?.items;
        opening.truncate(1);
        let id = opening.first().map(|message| message.thread_id.clone()).unwrap_or_default();
        opening.retain(|message| gap.after.is_none() && !was_heard(gap, message));
        self.admit(gap, opening).await;
        Ok(Container { kind: "thread", id })
    }

    /// The messages that were not heard, and the next page's token if it may have more. They come newest first, since a
    /// message's id does not tell its time and a topic cannot be read from a given one.
    async fn page(&self, gap: &Gap, of: &Container, token: &str) -> Result<(Vec<Message>, Option<String>), SendError> {
        let mut query = vec![("container_id_type", of.kind), ("container_id", of.id.as_str())];
        query.extend([("sort_type", "ByCreateTimeDesc"), ("page_size", "50")]);
        if !token.is_empty() {
            query.push(("page_token", token));
            sleep(self.pace).await;
        }
        let mut page = self.feishu.page("im/v1/messages", &query).await?;
        let Some(end) = page.items.iter().position(|message| was_heard(gap, message)) else {
            let next = page.next_token(token);
            return Ok((page.items, next));
        };
        page.items.truncate(end);
        Ok((page.items, None))
    }

    /// Takes them newest first. Those of a topic are left for that topic's own turn.
    async fn admit(&self, gap: &Gap, mut messages: Vec<Message>) {
        if let Some(end) = messages.iter().position(|message| is_last_admitted(gap, message)) {
            messages.truncate(end);
        }
        while let Some(message) = messages.pop() {
            let was_waiting = message.sent_at().is_none_or(|sent_at| sent_at < self.downtime.ended);
            let event = Event::of_message(&self.feishu.id, message, gap.address.is_group, was_waiting);
            if let Some(event) = event.filter(|event| event.address == gap.address) {
                self.feishu.admit(&self.intake, event).await;
            }
        }
    }
}

#[async_trait]
impl History for CatchUp<'_> {
    /// Feishu lists a bot's groups, but not its private chats.
    async fn chats(&self) -> Result<Vec<Address>, SendError> {
        let feishu = self.feishu;
        if self.is_deaf() {
            return Err(SendError::Refused(t!(feishu.lang, "feishu-deaf")));
        }
        let (mut groups, mut token) = (Vec::new(), String::new());
        loop {
            let mut query = vec![("page_size", "100")];
            if !token.is_empty() {
                query.push(("page_token", token.as_str()));
            }
            let page: Page = feishu.api.get("im/v1/chats", &query).await?.read("/data")?;
            for group in &page.items {
                let chat = ChatId::new(group.chat_id.as_str());
                groups.push(Address { channel: feishu.id.clone(), chat, topic: None, is_group: true });
            }
            let Some(next) = page.next_token(&token) else { return Ok(groups) };
            token = next;
        }
    }

    async fn read(&self, gap: &Gap) -> Result<Vec<Address>, SendError> {
        if gap.address.is_group && self.is_deaf() {
            return Ok(Vec::new());
        }
        let container = self.open(gap).await?;
        let (mut newest, mut older_pages, mut places) = (Vec::new(), Vec::new(), HashSet::new());
        let (mut next, mut is_owed) = (Some(String::new()), true);
        // Past the last message that was admitted, there may still be topics that a restart has left unread.
        while let Some(token) = next {
            let (messages, further) = self.page(gap, &container, &token).await?;
            next = further;
            for message in &messages {
                places.insert(message.address(&self.feishu.id, gap.address.is_group));
            }
            if is_owed {
                is_owed = !messages.iter().any(|message| is_last_admitted(gap, message));
                if newest.len() < MOST_IN_MEMORY {
                    newest.extend(messages);
                } else {
                    older_pages.push(token);
                }
            }
        }
        while let Some(token) = older_pages.pop() {
            let (messages, _) = self.page(gap, &container, &token).await?;
            self.admit(gap, messages).await;
        }
        self.admit(gap, newest).await;
        Ok(places.into_iter().filter(|place| place.topic.is_some()).collect())
    }
}

fn was_heard(gap: &Gap, message: &Message) -> bool {
    message.sent_at().is_some_and(|sent_at| sent_at < gap.since)
}

fn is_last_admitted(gap: &Gap, message: &Message) -> bool {
    gap.after.as_deref() == Some(message.message_id.as_str())
}
