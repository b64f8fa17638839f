//! Reads what was said in a chat while no session heard it.

use super::{
    cursor::id_at,
    decode::{self, is_from_a_person},
    directory::Place,
    intake::{Intake, Job},
    rest::{Failure, with_json},
    wire::Message,
};
use crate::{channel::lenient::lenient, chat::Time};
use serde::Deserialize;
use serde_json::{Value, json};
use serenity::{
    all::{ChannelId, MessageId, UserId},
    http::{LightMethod, Request, Route},
};
use std::{
    collections::{HashMap, hash_map::Entry},
    time::Duration,
};
use tokio::time::sleep;

/// Between chats. It leaves half of Discord's 50 calls a second for replies.
const PACE: Duration = Duration::from_millis(40);
/// Opening direct chats quickly looks like spam to Discord.
const DIRECT_PACE: Duration = Duration::from_millis(500);
/// Before another round of a call's own retries.
const REST: Duration = Duration::from_secs(5);
const PAGE: usize = 100;

lenient! {
    /// The most recently archived first.
    struct ArchivedThreads {
        threads: Vec<Place>,
        has_more: bool,
    }
}

#[derive(Clone, Copy)]
pub struct Gap {
    pub chat: ChannelId,
    pub after: MessageId,
    /// The event that waits behind it, if that is what brought the chat to light.
    pub before: Option<MessageId>,
}

impl Intake<'_> {
    /// A fault that may pass leaves a job in hand, which keeps the cursor from moving past the gap.
    pub async fn catch_up(&self, gap: Gap) -> Vec<Job> {
        if gap.before.is_none() {
            self.keep_pace().await;
        }
        let Err(failure) = self.read_history(gap).await else { return Vec::new() };
        tracing::warn!(channel = %self.discord.id, chat = %gap.chat, %failure, "cannot catch up on a chat");
        match failure {
            Failure::Refused { .. } => Vec::new(),
            Failure::Other(_) => vec![Job::CatchUpAgain(gap)],
        }
    }

    pub async fn catch_up_again(&self, gap: Gap) -> Vec<Job> {
        sleep(REST).await;
        self.catch_up(gap).await
    }

    /// Discord leaves them out when it describes a server.
    pub async fn find_archived_threads(&self, parent: ChannelId, after: MessageId) -> Vec<Job> {
        let found = self.archived_gaps(parent, after).await;
        if let Err(failure) = &found {
            tracing::warn!(channel = %self.discord.id, chat = %parent, %failure, "cannot list archived threads");
        }
        sequels(found, Job::FindArchivedThreads { parent, after }).await
    }

    async fn archived_gaps(&self, channel_id: ChannelId, after: MessageId) -> Result<Vec<Gap>, Failure> {
        let (mut gaps, mut before) = (Vec::new(), None::<Time>);
        loop {
            self.keep_pace().await;
            let mut query = vec![("limit", PAGE.to_string())];
            query.extend(before.map(|time| ("before", time.rfc3339())));
            let request = Request::new(Route::ChannelArchivedPublicThreads { channel_id }, LightMethod::Get);
            let page: ArchivedThreads = self.discord.rest.insist(request.params(Some(query))).await?;
            gaps.extend(page.threads.iter().filter_map(|thread| self.unknown_gap(thread, after)));
            let oldest = page.threads.last().and_then(Place::archived_at).map(decode::time);
            if !page.has_more || oldest == before || oldest.is_none_or(|oldest| id_at(oldest) < after) {
                return Ok(gaps);
            }
            before = oldest;
        }
    }

    async fn keep_pace(&self) {
        let _gate = self.catch_up_gate.lock().await;
        sleep(PACE).await;
    }

    /// What waits in a person's direct chat.
    pub async fn find_direct_chat(&self, user: UserId, after: MessageId) -> Vec<Job> {
        sleep(DIRECT_PACE).await;
        let request = with_json(Route::UserMeDmChannels, LightMethod::Post, &json!({"recipient_id": user}));
        let found = self.discord.rest.insist::<Place>(request).await;
        if let Err(failure) = &found {
            // An access list does not say which of its ids are roles.
            tracing::debug!(channel = %self.discord.id, %user, %failure, "no direct chat");
        }
        let found = found.map(|chat| Vec::from_iter(self.unknown_gap(&chat, after)));
        sequels(found, Job::FindDirectChat { user, after }).await
    }

    /// `None` if nothing is new there, or if the chat is caught up on as a conversation.
    fn unknown_gap(&self, chat: &Place, after: MessageId) -> Option<Gap> {
        let is_owed = chat.last_message_id > Some(after) && !self.has_conversation(chat.id);
        is_owed.then_some(Gap { chat: chat.id, after, before: None })
    }

    /// One page at a time.
    async fn read_history(&self, Gap { chat: channel_id, mut after, before }: Gap) -> Result<(), Failure> {
        let (rest, directory) = (&self.discord.rest, &self.discord.directory);
        let mut memberships = HashMap::new();
        loop {
            let query = vec![("after", after.to_string()), ("limit", PAGE.to_string())];
            let request = Request::new(Route::ChannelMessages { channel_id }, LightMethod::Get).params(Some(query));
            let page: Vec<Value> = rest.insist(request).await?;
            let newest = page.iter().filter_map(|raw| raw["id"].as_str()?.parse::<MessageId>().ok()).max();
            let next = newest.filter(|newest| page.len() >= PAGE && *newest > after);
            let mut messages: Vec<Message> = page.iter().filter_map(|raw| self.read_missed(raw)).collect();
            messages.sort_by_key(|message| message.id);
            messages.retain(|message| before.is_none_or(|before| message.id < before));
            for mut message in messages {
                // History names neither the server nor the author's roles, and access may rest on both.
                message.guild_id = directory.look_up(rest, channel_id).await?.guild_id;
                if let Some(guild) = message.guild_id {
                    message.member = match memberships.entry(message.author.id) {
                        Entry::Occupied(known) => Option::clone(known.get()),
                        Entry::Vacant(slot) => {
                            let member = directory.member(rest, guild, message.author.id).await;
                            slot.insert(member.map(|member| member.membership)).clone()
                        }
                    };
                }
                self.take_message(&message, true).await;
            }
            let Some(next) = next else { return Ok(()) };
            after = next;
        }
    }

    /// Messages are read one at a time, so that one of a new shape hides no other.
    fn read_missed(&self, raw: &Value) -> Option<Message> {
        let Ok(message) = Message::deserialize(raw) else {
            tracing::warn!(channel = %self.discord.id, "skipped a missed message that cannot be read");
            return None;
        };
        // A mention that was answered in a thread moved no cursor here, and after a long downtime its id is pruned.
        let was_taken = self.has_conversation(ChannelId::new(message.id.get()));
        (is_from_a_person(&message) && !was_taken).then_some(message)
    }

    fn has_conversation(&self, chat: ChannelId) -> bool {
        self.conversations.lock().contains(&chat)
    }
}

/// What follows a search for gaps: reading them, or the search `again` after a fault that may pass.
async fn sequels(found: Result<Vec<Gap>, Failure>, again: Job) -> Vec<Job> {
    match found {
        Ok(gaps) => gaps.into_iter().map(Job::CatchUp).collect(),
        Err(Failure::Refused { .. }) => Vec::new(),
        Err(Failure::Other(_)) => {
            sleep(REST).await;
            vec![again]
        }
    }
}
