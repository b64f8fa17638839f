//! Slack's history, for what was said while no socket was open.

use super::{
    Slack,
    connection::Connection,
    wire::{Message, Page, Place, Ts},
};
use crate::{
    channel::{
        SendError,
        downtime::{Gap, History, MARGIN, Rules, TimeFormat},
    },
    chat::Address,
    i18n::t,
};
use async_trait::async_trait;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::sleep;

pub const TIME_FORMAT: TimeFormat =
    TimeFormat { write: |time| Ts::at(time).to_string(), read: |ts| ts.parse::<Ts>().ok().map(Ts::time) };
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub(super) fn rules(slack: &Slack) -> Rules {
    Rules {
        // Forty calls a minute at the default budget, of the fifty that Slack promises.
        pace: Duration::try_from_secs_f64(7.5 / slack.capabilities.bot_rate).unwrap_or(LONGEST_WAIT),
        slowest_retry: LONGEST_WAIT,
        most: usize::MAX,
        most_if_brief: usize::MAX,
        repeats_for: Duration::from_secs(300),
        out_of_reach: t!(slack.lang, "slack-out-of-reach"),
    }
}

#[async_trait]
impl History for Connection<'_> {
    async fn chats(&self) -> Result<Vec<Address>, SendError> {
        let wanted = json!({"types": "im,mpim,private_channel,public_channel", "exclude_archived": true});
        let pages = self.pages("users.conversations", wanted).await?;
        let chats = pages.iter().flat_map(|page| &page.channels);
        Ok(chats.map(|chat| self.slack.address(&Place::chat(&chat.id))).collect())
    }

    async fn read(&self, gap: &Gap) -> Result<Vec<Address>, SendError> {
        let (slack, chat, oldest) = (self.slack, &*gap.address.chat, Ts::at(gap.since));
        let method = if gap.address.topic.is_some() { "conversations.replies" } else { "conversations.history" };
        let wanted = json!({"channel": chat, "ts": gap.address.topic, "oldest": oldest.id()});
        let pages = self.pages(method, wanted).await?;
        let mut messages: Vec<Message> = pages.into_iter().flat_map(|page| page.messages).collect();
        messages.sort_by_key(|message| message.ts);
        let after = gap.after.as_ref().and_then(|last| last.parse::<Ts>().ok()).max(Some(oldest));
        let mut threads = Vec::new();
        for message in &messages {
            let own = message.place(chat);
            if slack.address(&own) != gap.address {
                threads.push(slack.address(&own));
                continue;
            }
            // A mention that was answered in a thread moved only that thread's cursor.
            let below = slack.address(&Place { chat: chat.to_owned(), thread: Some(message.ts) });
            if Some(message.ts) > after && message.is_from_a_person() && self.downtime.gap(&below).await.after.is_none()
            {
                self.take_message(message, own).await;
            }
            threads.extend(message.latest_reply.map(|_| below));
        }
        Ok(threads)
    }
}

impl Connection<'_> {
    /// A thread that began on this connection has missed nothing.
    pub async fn read_missed(&self, place: &Place) {
        if place.thread.is_none_or(|root| root.time() <= self.downtime.ended + MARGIN) {
            self.downtime.read_ahead(self, &self.slack.address(place)).await;
        }
    }

    /// A refusal lasts, so it counts as an answer.
    async fn pages(&self, method: &str, mut wanted: Value) -> Result<Vec<Page>, SendError> {
        let mut pages: Vec<Page> = Vec::new();
        wanted["limit"] = json!(200);
        loop {
            let answer = self.slack.call(method, &wanted).await;
            match answer.and_then(|answer| answer.read::<Page>("")).map_err(SendError::from) {
                Ok(mut page) => {
                    let next = page.response_metadata.take().map(|paging| paging.next_cursor);
                    pages.push(page);
                    let Some(next) = next.filter(|cursor| !cursor.is_empty()) else { return Ok(pages) };
                    wanted["cursor"] = json!(next);
                }
                // Beginning again would meet the same limit.
                Err(SendError::RateLimited(wait)) if !pages.is_empty() => sleep(wait.min(LONGEST_WAIT)).await,
                Err(SendError::Refused(cause)) => {
                    let chat = wanted["channel"].as_str();
                    tracing::warn!(channel = %self.slack.id, method, chat, cause, "cannot catch up");
                    return Ok(pages);
                }
                Err(error) => return Err(error),
            }
        }
    }
}
